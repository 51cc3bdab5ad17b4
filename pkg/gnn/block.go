package gnn

import (
	"slices"
	"sync"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// blockHop is the first hop of many receptive fields under edge masks.
//
// Its messages are constants, and a node has the same ones in every field that
// holds it. So they are computed once, by the flat hop over the distinct nodes,
// and a node's rows are one small product: masks [rows, links] x messages
// [links, width]. Tiles of equal shape make one batched product, so the slots
// around a hub never have a message each.
type blockHop struct {
	*flatHop
	lone   ops.Bands
	blocks []block
	// places takes the tiling's order to that of the rows, and back.
	places ops.Permutation

	rowNodes     *ops.Index // each row's place among the distinct nodes
	rowLoops     *ops.Index // each row's self-loop, among the edges
	messageEdges *ops.Index
}

// newBlockHop returns the hop, and level 0. The tiling's rows have the given
// nodes, and the hop's row i is the tiling's order[i], or padding.
func newBlockHop(p *pass, g *graphs.Graph, t tiling, nodes []int, order []int32) (*blockHop, level) {
	distinct, nodeOf := dedupe(g, nodes)
	inputs, w := expand(g, oneGroup(distinct))
	edgesOf := w.byTarget()

	messageEdges := slices.Repeat([]int32{ops.None}, len(t.messages))
	for i, m := range t.messages {
		if edges := edgesOf[nodeOf[m.row]]; int(m.rank)+1 < len(edges) {
			messageEdges[i] = edges[m.rank+1]
		}
	}
	placeOf := ops.Inverse(t.rows, len(nodes))
	places, rowNodes, loops := slices.Clone(order), slices.Clone(order), slices.Clone(order)
	for i, row := range order {
		if row != ops.None {
			places[i], rowNodes[i], loops[i] = placeOf[row], nodeOf[row], edgesOf[nodeOf[row]][0]
		}
	}
	return &blockHop{
		flatHop: newFlatHop(p, w, len(inputs.nodes)), lone: t.lone, blocks: t.blocks,
		places:       ops.NewPermutation(p.trace, places, len(t.rows)),
		rowNodes:     ops.NewIndex(p.trace, rowNodes, len(distinct)),
		rowLoops:     ops.NewIndex(p.trace, loops, len(w.target)),
		messageEdges: ops.NewIndex(p.trace, messageEdges, len(w.target)),
	}, inputs
}

// dedupe returns the distinct nodes, and the place among them of each given one.
func dedupe(g *graphs.Graph, nodes []int) (distinct []int, places []int32) {
	rows := newRowTable(g)
	places = make([]int32, len(nodes))
	for i, v := range nodes {
		places[i] = int32(rows.of(v))
	}
	return rows.release(), places
}

func (h *blockHop) keep(rows *graph.Node) *graph.Node { return h.rowNodes.Gather(h.flatHop.keep(rows)) }

func (h *blockHop) sum(rows *lazy, factors []*lazy, loops bool) *lazy {
	messages := rows.then(h.source).with(h.coefficients(factors, loops), scaleHeads)
	listed := messages.then(h.messageEdges.Gather)
	parts := sync.OnceValue(func() []*graph.Node { return h.cut(listed.get()) })
	sum := h.pass.mask(edgeMask).then(func(mask *graph.Node) *graph.Node { return h.multiply(mask, parts()) })
	if loops {
		sum = sum.with(messages.then(h.rowLoops.Gather), graph.Add)
	}
	return sum
}

// cut returns the lone rows' messages, and then each block's as [tiles, links, width].
func (h *blockHop) cut(messages *graph.Node) []*graph.Node {
	end, _ := h.lone.Count()
	parts := []*graph.Node{ops.Rows(messages, 0, end)}
	for _, b := range h.blocks {
		parts = append(parts, graph.Reshape(ops.Rows(messages, end, end+b.tiles*b.links), b.tiles, b.links, -1))
		end += b.tiles * b.links
	}
	return parts
}

// multiply takes mask [slots, 1] and the messages' parts to [rows, width].
func (h *blockHop) multiply(mask *graph.Node, messages []*graph.Node) *graph.Node {
	loneSlots, loneRows := h.lone.Count()
	// byBlock appends the product of each block's part of x, from row at, with its messages.
	byBlock := func(results []*graph.Node, equation string, x *graph.Node, at int, size func(block) int) *graph.Node {
		for i, b := range h.blocks {
			part := graph.Reshape(ops.Rows(x, at, at+size(b)), b.tiles, b.rows, -1)
			results, at = append(results, graph.Reshape(graph.Einsum(equation, part, messages[i+1]), -1, ops.Dim(results[0], 1))), at+size(b)
		}
		return graph.Concatenate(results, 0)
	}
	forward := func(mask *graph.Node) *graph.Node {
		lone := h.lone.Sum(graph.Mul(messages[0], ops.Rows(mask, 0, loneSlots)))
		return h.places.Apply(byBlock([]*graph.Node{lone}, "trl,tlw->trw", mask, loneSlots, func(b block) int { return b.tiles * b.rows * b.links }))
	}
	return ops.WithGradient(mask, forward, func(gradient *graph.Node) *graph.Node {
		gradient = h.places.Undo(gradient)
		lone := graph.ReduceAndKeep(graph.Mul(h.lone.Spread(ops.Rows(gradient, 0, loneRows)), messages[0]), graph.ReduceSum, 1)
		return byBlock([]*graph.Node{lone}, "trw,tlw->trl", gradient, loneRows, func(b block) int { return b.tiles * b.rows })
	})
}
