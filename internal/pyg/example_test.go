package pyg_test

import (
	"fmt"

	"github.com/gnnprobe/gnnprobe/internal/pyg"
	"github.com/gnnprobe/gnnprobe/internal/tensorfile"
)

// The layers' names say nothing of their order here, but their widths do.
func ExampleStack() {
	layers, _, err := pyg.Stack(map[string]tensorfile.Tensor{
		"classify.lin_l.weight": {Dims: []int{3, 16}},
		"encode.lin.weight":     {Dims: []int{16, 100}},
	}, nil)
	for _, l := range layers {
		fmt.Println(l.Name, l.Kind, l.Inputs, l.Width)
	}
	fmt.Println(err)
	// Output:
	// encode gcn 100 16
	// classify sage 16 3
	// <nil>
}
