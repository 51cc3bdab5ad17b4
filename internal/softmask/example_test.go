package softmask_test

import (
	"fmt"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/internal/softmask"
	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// The loss wants the first weight, and the penalty on size removes the second.
func ExampleOptimiser_Minimise() {
	out, _ := device.Job{}.On().Eval(func(t *device.Trace) []*graph.Node {
		mask := softmask.Mask{Start: t.Floats([]float32{0, 0}, 2, 1), Owner: ops.NewIndex(t, []int32{0, 0}, 1), Sum: 0.5}
		return softmask.Optimiser{Steps: 200, Rate: 0.1}.Minimise([]softmask.Mask{mask}, func(weights []*graph.Node) *graph.Node {
			return graph.Neg(graph.ReduceAllSum(ops.Rows(weights[0], 0, 1)))
		})
	})
	fmt.Printf("%.1f\n", out[0])
	// Output: [1.0 0.0]
}
