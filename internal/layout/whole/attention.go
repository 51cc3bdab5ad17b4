package whole

import (
	"errors"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// ErrNoAttention is the error for asking a model without attention for it.
var ErrNoAttention = errors.New("gnn: the model has no attention: " +
	"its output does not pass through Layout.Softmax, as a GAT's does")

// Attention returns, by edge id, the largest attention that any layer or head pays to an edge.
func Attention(d *device.Device, b *engine.Bound) ([]float32, error) {
	if b.Hops == 0 {
		return nil, engine.ErrIgnoresMask
	}
	out, err := d.Eval(func(t *device.Trace) []*graph.Node {
		h := NewHop(t, b, b.Graph.Edges(), nil)
		if h.Logits(b, nil); len(h.Pass.Attention) == 0 {
			panic(ErrNoAttention)
		}
		largest := graph.ReduceAndKeep(graph.Concatenate(h.Pass.Attention, 1), graph.ReduceMax, 1)
		return []*graph.Node{h.PerEdge(h.wiring.Rank, b.Graph.NumEdges()+1).Sum(largest)}
	})
	if err != nil {
		return nil, err
	}
	return out[0][:b.Graph.NumEdges()], nil
}
