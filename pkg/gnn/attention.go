package gnn

import (
	"errors"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// ErrNoAttention is the error for asking a model without attention for it.
var ErrNoAttention = errors.New("gnn: the model has no attention: its output does not pass through Layout.Softmax, as a GAT's does")

// Attention returns the largest attention that any layer or head pays to each
// edge. Row v has the edges into v, in the order of its neighbours.
func (b *Binding) Attention(job device.Job) ([][]float32, error) {
	if b.model.hops == 0 {
		return nil, ErrIgnoresMask
	}
	g := b.graph
	edges := make([]Edge, 0, 2*g.NumLinks())
	for v := range g.NumNodes() {
		for _, u := range g.Neighbours(v) {
			edges = append(edges, Edge{Source: u, Target: v})
		}
	}
	out, err := job.On().Eval(func(t *device.Trace) []*graph.Node {
		p, w := &pass{trace: t}, wire(g.NumNodes(), edges)
		h, nodes := newFlatHop(p, w, g.NumNodes()), p.padded(g.Nodes())
		p.hops = []hop{h}
		p.setDegrees(g, nodes)
		if b.logits(p, nodes, nil); len(p.attention) == 0 {
			panic(ErrNoAttention)
		}
		largest := graph.ReduceAndKeep(graph.Concatenate(p.attention, 1), graph.ReduceMax, 1)
		return []*graph.Node{h.perEdge(w.rank, len(edges)+1).Sum(largest)}
	})
	if err != nil {
		return nil, err
	}
	rows, rest := make([][]float32, g.NumNodes()), out[0]
	for v := range rows {
		rows[v], rest = rest[:g.Degree(v)], rest[g.Degree(v):]
	}
	return rows, nil
}
