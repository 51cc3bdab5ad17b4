package whole

import (
	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// Masked is Logits on the graph's own edges under an explainer's mask, which has
// a factor for each edge by its id.
func Masked(t *device.Trace, b *engine.Bound, mask []float32) *graph.Node {
	h := NewHop(t, b, b.Graph.Edges(), nil)
	if len(mask) > 0 {
		h.Mask = h.Pass.Constant(func() *graph.Node {
			return graph.Add(h.PerEdge(h.wiring.Rank, len(mask)).Gather(t.Floats(mask, len(mask), 1)), h.Added)
		})
	}
	return h.Logits(b, nil)
}
