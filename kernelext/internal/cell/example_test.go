package cell_test

import (
	"github.com/gnnprobe/gnnprobe/kernelext/internal/cell"
)

func ExampleHTML() {
	cell.HTML("<b>17.3%</b>", "17.3%")
	// Output: 17.3%
}
