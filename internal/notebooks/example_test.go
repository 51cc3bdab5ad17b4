package notebooks_test

import (
	"fmt"
	"os"
	"slices"

	"github.com/gnnprobe/gnnprobe/internal/notebooks"
)

// The second call keeps what the first wrote.
func ExampleWrite() {
	dir, _ := os.MkdirTemp("", "notebooks")
	defer os.RemoveAll(dir)
	for range 2 {
		written, kept, _ := notebooks.Write(dir)
		fmt.Println(slices.Contains(written, "quickstart.ipynb"), slices.Contains(kept, "quickstart.ipynb"))
	}
	// Output:
	// true false
	// false true
}
