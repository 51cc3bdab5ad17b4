package ops_test

import (
	"fmt"
	"testing"

	"github.com/gomlx/gomlx/core/autodiff"
	"github.com/gomlx/gomlx/core/graph"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/internal/seeded"
	"github.com/gnnprobe/gnnprobe/pkg/device"
)

func ExampleNewBands() {
	fmt.Println(ops.NewBands([]int{9, 8, 8, 2, 1, 1, 1, 1}, 2))
	// Output: [{9 3} {2 1} {1 4}]
}

func TestSumScaledAgreesWithLoops(t *testing.T) {
	const items, sources, targets, heads, width = 150_000, 50_000, 40_000, 2, 6
	random := seeded.Rand(0, "edges")
	from, to := make([]int32, items), make([]int32, items)
	for e := range from { // with a hub, and with a size of group that fills several bands
		from[e], to[e] = int32(random.IntN(1+random.IntN(sources))), int32(max(e-30_000, 0)/4)
	}
	rows, scale, above := seeded.Uniform(random, sources*width, 1), seeded.Uniform(random, items*heads, 1), seeded.Uniform(random, targets*width, 1)
	sum, byRows, byScale := make([]float32, len(above)), make([]float32, len(rows)), make([]float32, len(scale))
	for e := range items {
		for k := range width {
			source, target, head := int(from[e])*width+k, int(to[e])*width+k, e*heads+k*heads/width
			sum[target] += scale[head] * rows[source]
			byRows[source] += scale[head] * above[target]
			byScale[head] += rows[source] * above[target]
		}
	}
	got := fx.Must(device.Job{}.On().Eval(func(trace *device.Trace) []*graph.Node {
		a, b := ops.NewIndex(trace, from, sources), ops.NewIndex(trace, to, targets)
		if !ops.InPieces(a, b) {
			t.Error("so many items should go in pieces")
		}
		x, s := trace.Floats(rows, sources, width), trace.Floats(scale, items, heads)
		out := ops.SumScaled(a, b, x, s)
		return append(autodiff.Gradient(graph.ReduceAllSum(graph.Mul(out, trace.Floats(above, targets, width))), x, s), out)
	}))
	fx.Near(t, "the rows' gradient", got[0], byRows, 1e-4)
	fx.Near(t, "the scales' gradient", got[1], byScale, 1e-5)
	fx.Near(t, "the sums", got[2], sum, 1e-3)
}
