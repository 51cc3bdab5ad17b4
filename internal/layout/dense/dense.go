// Package dense runs a network under a matrix of strengths, one for every pair of
// nodes. One backward pass then gives the slope of every pair.
package dense

import (
	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// Fits reports whether one number for each pair can stand for the graph's edges,
// and the network needs no row for each. If not, package slope gives the same slopes.
func Fits(b *engine.Bound) bool {
	return !b.EdgeRows && engine.KindOf(b.Graph).Columns() == 0 && !b.Graph.HasRepeats()
}

// Logits traces the logits [nodes, classes] of a network that Fits. Row v of the
// adjacency has the strengths of the edges into v, and its diagonal is 0. Learned
// is as in engine.Bound.Run.
func Logits(t *device.Trace, b *engine.Bound, adjacency *graph.Node, learned []*graph.Node) *graph.Node {
	p := b.NewPass(t)
	p.Hops = []engine.Hop{hop{adjacency}}
	p.Tally = func(c engine.Count) *graph.Node {
		switch c.Of {
		case engine.Incoming:
			return graph.ReduceAndKeep(adjacency, graph.ReduceSum, 1)
		case engine.Outgoing:
			return graph.InsertAxes(graph.ReduceSum(adjacency, 0), 1)
		}
		return b.HostTally(p, b.Graph.Nodes())(c)
	}
	return b.Logits(p, b.Graph.Nodes(), learned)
}

// hop has an edge for every pair of nodes. Its tensors over edges are
// [targets, sources, heads], where an axis that does not matter has length 1.
type hop struct{ adjacency *graph.Node }

func (hop) Keep(rows *graph.Node) *graph.Node   { return rows }
func (hop) Narrows() bool                       { return false }
func (hop) Source(rows *graph.Node) *graph.Node { return graph.InsertAxes(rows, 0) }

func (hop) Target(rows *engine.Lazy) *engine.Lazy {
	return rows.Then(func(x *graph.Node) *graph.Node { return graph.InsertAxes(x, 1) })
}

func (h hop) IsAddedLoop() *graph.Node {
	return graph.InsertAxes(ops.Indicator(graph.Diagonal(h.adjacency.Graph(), ops.Dim(h.adjacency, 0))), 2)
}

func (h hop) Strengths(loops engine.Loops) *graph.Node {
	strengths := graph.InsertAxes(h.adjacency, 2)
	if loops == engine.AddedLoops {
		return graph.Add(strengths, h.IsAddedLoop())
	}
	return strengths
}

func (hop) MaxAtTarget(edges *graph.Node) *graph.Node {
	return graph.ReduceAndKeep(edges, graph.ReduceMax, 1)
}

func (hop) SumAtTarget(edges *graph.Node) *graph.Node {
	return graph.ReduceAndKeep(edges, graph.ReduceSum, 1)
}

// Sum scales the rows by the factors that depend on one end of an edge, so a
// layer that has only those costs one matrix product.
func (h hop) Sum(rows *engine.Lazy, factors []*engine.Lazy, loops engine.Loops) *engine.Lazy {
	return rows.Then(func(x *graph.Node) *graph.Node {
		nodes := ops.Dim(x, 0)
		var atTarget, pairwise []*graph.Node
		for _, factor := range factors {
			switch f := factor.Get(); {
			case ops.Dim(f, 0) == 1:
				x = ops.ScaleHeads(x, graph.Reshape(f, nodes, -1))
			case ops.Dim(f, 1) == 1:
				atTarget = append(atTarget, graph.Reshape(f, nodes, -1))
			default:
				pairwise = append(pairwise, f)
			}
		}
		sum := h.multiply(x, pairwise, loops)
		for _, f := range atTarget {
			sum = ops.ScaleHeads(sum, f)
		}
		return sum
	})
}

// multiply takes x [sources, width] to [targets, width].
func (h hop) multiply(x *graph.Node, pairwise []*graph.Node, loops engine.Loops) *graph.Node {
	if len(pairwise) == 0 {
		sum := ops.TimesThin(h.adjacency, x)
		if loops == engine.AddedLoops {
			return graph.Add(sum, x)
		}
		return sum
	}
	w := h.Strengths(loops)
	for _, f := range pairwise {
		w = graph.Mul(w, f)
	}
	return graph.ReshapeLike(graph.Einsum("tsh,shc->thc", w, graph.Reshape(x, ops.Dim(x, 0), ops.Dim(w, 2), -1)), x)
}
