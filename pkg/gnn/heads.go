package gnn

import (
	"cmp"
	"fmt"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// heads says how the rows of an attention layer are cut: into count parts, side
// by side, of that many units each.
type heads struct {
	count, units int
	average      bool // the output is their mean
}

// newHeads returns the heads of a layer whose output has that width.
func newHeads(count int, average bool, width int) heads {
	count = cmp.Or(count, 1)
	if count < 1 || !average && width%count != 0 {
		panic(fmt.Errorf("gnn: %d heads cannot share a width of %d", count, width))
	}
	if average {
		return heads{count: count, units: width, average: true}
	}
	return heads{count: count, units: width / count}
}

func (h heads) total() int { return h.count * h.units }

// merge turns the heads into the layer's output.
func (h heads) merge(x Nodes) Nodes {
	if !h.average {
		return x
	}
	return x.Transform(h.units, func(rows *graph.Node) *graph.Node {
		return graph.ReduceMean(graph.Reshape(rows, -1, h.count, h.units), 1)
	})
}

// score returns each head's dot product with its part of the weight "name", [1, count, units].
func (h heads) score[R Rows[R]](p Params, name string, x R) R {
	att := p.Weight(name, Glorot, 1, h.count, h.units)
	return x.Transform(h.count, func(rows *graph.Node) *graph.Node { return h.dot(rows, att) })
}

// sums returns the sum of each head's units, times factor.
func (h heads) sums(e Edges, factor float64) Edges {
	return e.Transform(h.count, func(rows *graph.Node) *graph.Node {
		return h.dot(rows, graph.FillScalar(rows.Graph(), device.Shape(1, h.count, h.units), factor))
	})
}

// dot takes rows [n, total] to [n, count]. It is one product with a matrix
// [count, total] that has each head's numbers in its own columns.
func (h heads) dot(rows, att *graph.Node) *graph.Node {
	own := graph.InsertAxes(ops.Indicator(graph.Diagonal(att.Graph(), h.count)), -1)
	return graph.Einsum("ni,hi->nh", rows, graph.Reshape(graph.Mul(own, att), h.count, -1))
}
