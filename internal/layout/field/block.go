package field

import (
	"slices"
	"sync"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/layout/flat"
	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// blockProduct multiplies the masks and messages of a tiling. A node's rows are
// one small product, masks [rows, links] x messages [links, width], and tiles of
// equal shape make one batched product. So the slots around a hub never have a
// message each.
type blockProduct struct {
	lone   ops.Bands
	blocks []block
	places ops.Permutation // from the tiling's order to that of the hop's rows
}

// newBlockHop returns a sharedHop that is fitted to the graph's degrees, and
// level 0. Nodes and order are as in newSharedHop.
func newBlockHop(p *engine.Pass, g *graphs.Graph, nodes []int, order []int32, t tiling) (*sharedHop, flat.Level) {
	placeOf, places := ops.Inverse(t.rows, len(nodes)), slices.Clone(order)
	for i, row := range order {
		if row != ops.None {
			places[i] = placeOf[row]
		}
	}
	h := blockProduct{t.lone, t.blocks, ops.NewPermutation(p.Trace, places, len(t.rows))}
	return newSharedHop(p, g, nodes, order, t.messages, func(messages *engine.Lazy) *engine.Lazy {
		parts := sync.OnceValue(func() []*graph.Node { return h.cut(messages.Get()) })
		return p.Mask(engine.EdgeMask).Then(func(mask *graph.Node) *graph.Node { return h.multiply(mask, parts()) })
	})
}

// cut returns the lone rows' messages, and then each block's as [tiles, links, width].
func (h blockProduct) cut(messages *graph.Node) []*graph.Node {
	end, _ := h.lone.Count()
	parts := []*graph.Node{ops.Rows(messages, 0, end)}
	for _, b := range h.blocks {
		parts = append(parts, graph.Reshape(ops.Rows(messages, end, end+b.tiles*b.links), b.tiles, b.links, -1))
		end += b.tiles * b.links
	}
	return parts
}

// multiply takes mask [slots, 1] and the messages' parts to [rows, width].
func (h blockProduct) multiply(mask *graph.Node, messages []*graph.Node) *graph.Node {
	loneSlots, loneRows := h.lone.Count()
	// byBlock appends the product of each block's part of x, from row at, with its messages.
	byBlock := func(results []*graph.Node, equation string, x *graph.Node, at int, size func(block) int) *graph.Node {
		for i, b := range h.blocks {
			part := graph.Reshape(ops.Rows(x, at, at+size(b)), b.tiles, b.rows, -1)
			product := graph.Einsum(equation, part, messages[i+1])
			results = append(results, graph.Reshape(product, -1, ops.Dim(results[0], 1)))
			at += size(b)
		}
		return ops.Stacked(results...)
	}
	forward := func(mask *graph.Node) *graph.Node {
		lone := h.lone.Sum(graph.Mul(messages[0], ops.Rows(mask, 0, loneSlots)))
		slots := func(b block) int { return b.tiles * b.rows * b.links }
		return h.places.Apply(byBlock([]*graph.Node{lone}, "trl,tlw->trw", mask, loneSlots, slots))
	}
	return ops.WithGradient(mask, forward, func(gradient *graph.Node) *graph.Node {
		gradient = h.places.Undo(gradient)
		atSlots := h.lone.Spread(ops.Rows(gradient, 0, loneRows))
		lone := graph.ReduceAndKeep(graph.Mul(atSlots, messages[0]), graph.ReduceSum, 1)
		return byBlock([]*graph.Node{lone}, "trw,tlw->trl", gradient, loneRows, func(b block) int { return b.tiles * b.rows })
	})
}
