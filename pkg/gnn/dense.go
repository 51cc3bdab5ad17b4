package gnn

import (
	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/ops"
)

// denseHop has an edge for every pair of nodes. Its tensors over edges are
// [targets, sources, heads], where an axis that does not matter has length 1.
type denseHop struct {
	adjacency *graph.Node // [nodes, nodes], with a zero diagonal
}

func (denseHop) keep(rows *graph.Node) *graph.Node   { return rows }
func (denseHop) source(rows *graph.Node) *graph.Node { return graph.InsertAxes(rows, 0) }

func (denseHop) target(rows *lazy) *lazy {
	return rows.then(func(x *graph.Node) *graph.Node { return graph.InsertAxes(x, 1) })
}

func (h denseHop) weights(loops bool) *graph.Node {
	w := h.adjacency
	if loops {
		w = graph.Add(w, ops.Indicator(graph.Diagonal(w.Graph(), ops.Dim(w, 0))))
	}
	return graph.InsertAxes(w, 2)
}

func (denseHop) maxAtTarget(edges *graph.Node) *graph.Node {
	return graph.ReduceAndKeep(edges, graph.ReduceMax, 1)
}

func (denseHop) sumAtTarget(edges *graph.Node) *graph.Node {
	return graph.ReduceAndKeep(edges, graph.ReduceSum, 1)
}

// sum scales the rows by the factors that depend on one end of an edge, so a
// layer that has only those costs one matrix product.
func (h denseHop) sum(rows *lazy, factors []*lazy, loops bool) *lazy {
	return rows.then(func(x *graph.Node) *graph.Node {
		nodes := ops.Dim(x, 0)
		var atTarget, pairwise []*graph.Node
		for _, factor := range factors {
			switch f := factor.get(); {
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

func (h denseHop) multiply(x *graph.Node, pairwise []*graph.Node, loops bool) *graph.Node {
	if len(pairwise) == 0 {
		sum := ops.TimesThin(h.adjacency, x)
		if loops {
			return graph.Add(sum, x)
		}
		return sum
	}
	w := h.weights(loops)
	for _, f := range pairwise {
		w = graph.Mul(w, f)
	}
	return graph.ReshapeLike(graph.Einsum("tsh,shc->thc", w, graph.Reshape(x, ops.Dim(x, 0), ops.Dim(w, 2), -1)), x)
}
