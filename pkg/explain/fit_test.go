package explain

import (
	"testing"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/internal/seeded"
	"github.com/gnnprobe/gnnprobe/pkg/device"
)

func TestABatchInPiecesTakesTheSameSteps(t *testing.T) {
	fx.OnBackends(t, func(t *testing.T, job device.Job) {
		fit := func(size, pieces int) []float32 {
			f := fitting{
				start:   []*tensors.Tensor{tensors.FromFlatDataAndDimensions([]float32{0, 9}, 2)},
				batches: [][]int{{1, 2, 3, 4, 5}, {7}}, epochs: 40, rate: 0.3,
				size: func(int) int { return size }, schedule: func(int) float64 { return 0 },
				loss: func(t *device.Trace, p piece, network []*graph.Node, _, _ *graph.Node) *graph.Node {
					var points []float32
					for _, v := range p.nodes {
						points = append(points, float32(v))
					}
					return graph.ReduceAllSum(graph.Square(graph.Sub(graph.InsertAxes(network[0], 0), t.Floats(points, len(points), 1))))
				},
			}
			if got := cutUp(f.batches[0], f.size); len(got) != pieces {
				t.Errorf("nodes of size %d make the pieces %v", size, got)
			}
			return fx.Must(f.run(t.Context(), seeded.Rand(0, ""), job))[0].Data
		}
		whole := fit(1, 1)
		fx.Near(t, "in pairs", fit(30_000, 3), whole, 1e-4)
		fx.Near(t, "one by one", fit(1e6, 5), whole, 1e-4)
		fx.Near(t, "the points' mean", whole, []float32{22.0 / 6, 22.0 / 6}, 0.3)
	})
}
