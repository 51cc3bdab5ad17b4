package gnn

import (
	"cmp"
	"maps"
	"math/bits"
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// blockHop is the first hop of many receptive fields under edge masks.
//
// Its messages are constants, and a node has the same ones in every field that
// holds it. So they are computed once, by the flat hop over the distinct nodes,
// and a node's rows are one small product: masks [rows, links] x messages
// [links, width]. Tiles of equal shape make one batched product, and no tensor
// of [mask weights, width] ever exists.
type blockHop struct {
	*flatHop
	blocks    []block
	rowSelves *ops.Index // each row's node, in the source level
	rowLoops  *ops.Index // each row's self-loop, among the edges
	tileEdges *ops.Index // each tile's links, among the edges
	slotMask  *lazy
}

// tileShape is the number of rows in a tile, and of mask slots in each row.
type tileShape struct{ rows, links int }

// block is a batch of tiles of one shape.
type block struct {
	tileShape
	tiles int
}

// tiling places the rows of level 1, and their masks, in blocks.
type tiling struct {
	blocks    []block
	distinct  []int   // the nodes
	tileNode  []int32 // each tile's place in distinct
	rowNode   []int32 // each new row's place in distinct; None for padding
	newRow    []int32 // for each old row
	firstSlot []int32 // for each old row
	slots     int
}

// nextTile returns the shape for the next of a node's remaining rows. The Go
// backend multiplies four rows as fast as one, so it pays to pad to four.
func nextTile(rows, degree int) tileShape {
	step := max(1<<bits.Len(uint(degree))/8, 1) // four sizes for each doubling
	links := max((degree+step-1)/step*step, 1)
	switch {
	case rows >= 16:
		return tileShape{16, links}
	case rows >= 3 || rows == 2 && links > 6:
		return tileShape{4, links}
	}
	return tileShape{1, links}
}

// tile groups the rows, given as their nodes, by node.
func tile(g *graphs.Graph, nodes []int) tiling {
	type members struct {
		node int32
		rows []int32
	}
	// Packed keys sort several times faster than rows under a comparison function.
	keys, byNode := make([]uint64, len(nodes)), make([]int32, len(nodes))
	for row, v := range nodes {
		keys[row] = uint64(v)<<32 | uint64(row)
	}
	slices.Sort(keys)
	for i, key := range keys {
		byNode[i] = int32(key)
	}

	t := tiling{newRow: make([]int32, len(nodes)), firstSlot: make([]int32, len(nodes))}
	byShape := map[tileShape][]members{}
	for len(byNode) > 0 {
		v, count := nodes[byNode[0]], 1
		for count < len(byNode) && nodes[byNode[count]] == v {
			count++
		}
		for rows := byNode[:count]; len(rows) > 0; {
			shape := nextTile(len(rows), g.Degree(v))
			taken := min(shape.rows, len(rows))
			byShape[shape] = append(byShape[shape], members{int32(len(t.distinct)), rows[:taken]})
			rows = rows[taken:]
		}
		t.distinct, byNode = append(t.distinct, v), byNode[count:]
	}

	for _, shape := range slices.SortedFunc(maps.Keys(byShape), func(a, b tileShape) int { return cmp.Or(a.links-b.links, a.rows-b.rows) }) {
		t.blocks = append(t.blocks, block{shape, len(byShape[shape])})
		for _, m := range byShape[shape] {
			t.tileNode = append(t.tileNode, m.node)
			for i := range shape.rows {
				node := int32(ops.None)
				if i < len(m.rows) {
					node = m.node
					t.newRow[m.rows[i]], t.firstSlot[m.rows[i]] = int32(len(t.rowNode)), int32(t.slots)
				}
				t.rowNode, t.slots = append(t.rowNode, node), t.slots+shape.links
			}
		}
	}
	return t
}

// newBlockHop joins a tiling to w, the wiring of its distinct nodes.
func newBlockHop(p *pass, t tiling, w *wiring, sourceRows int, mask *lazy) *blockHop {
	// edgesOf[v] is v's self-loop and then its links.
	edgesOf := make([][]int32, len(w.self))
	sizes, all := make([]int, len(w.self)), make([]int32, len(w.target))
	for _, v := range w.target {
		sizes[v]++
	}
	for v, size := range sizes {
		edgesOf[v], all = all[:size:size], all[size:]
	}
	for e, v := range w.target {
		edgesOf[v][w.rank[e]+1] = int32(e)
	}

	var tileEdges []int32
	tileNode := t.tileNode
	for _, b := range t.blocks {
		for _, v := range tileNode[:b.tiles] {
			tileEdges = append(tileEdges, ops.Pad(edgesOf[v][1:], b.links, ops.None)...)
		}
		tileNode = tileNode[b.tiles:]
	}
	selves, loops := slices.Clone(t.rowNode), slices.Clone(t.rowNode)
	for row, v := range t.rowNode {
		if v != ops.None {
			selves[row], loops[row] = w.self[v], edgesOf[v][0]
		}
	}
	return &blockHop{
		flatHop: newFlatHop(p, w, sourceRows), blocks: t.blocks, slotMask: mask,
		rowSelves: ops.NewIndex(p.trace, selves, sourceRows),
		rowLoops:  ops.NewIndex(p.trace, loops, len(w.target)),
		tileEdges: ops.NewIndex(p.trace, tileEdges, len(w.target)),
	}
}

func (h *blockHop) keep(rows *graph.Node) *graph.Node { return h.rowSelves.Gather(rows) }

func (h *blockHop) sum(rows *lazy, factors []*lazy, loops bool) *lazy {
	messages := rows.then(h.source).with(h.coefficients(factors, loops), scaleHeads)
	sum := h.slotMask.with(messages.then(h.tileEdges.Gather), h.multiply)
	if loops {
		sum = sum.with(messages.then(h.rowLoops.Gather), graph.Add)
	}
	return sum
}

// multiply takes mask [slots, 1] and the tiles' messages to [rows, width].
func (h *blockHop) multiply(mask, messages *graph.Node) *graph.Node {
	width := ops.Dim(messages, 1)
	// byBlock maps each block's part of x, which has take(b) rows for each row of a tile.
	byBlock := func(equation string, take func(block) int, outWidth int) func(*graph.Node) *graph.Node {
		return func(x *graph.Node) *graph.Node {
			var results []*graph.Node
			xAt, messagesAt := 0, 0
			for _, b := range h.blocks {
				xEnd, messagesEnd := xAt+b.tiles*b.rows*take(b), messagesAt+b.tiles*b.links
				results = append(results, graph.Reshape(graph.Einsum(equation,
					graph.Reshape(ops.Rows(x, xAt, xEnd), b.tiles, b.rows, -1),
					graph.Reshape(ops.Rows(messages, messagesAt, messagesEnd), b.tiles, b.links, width)), -1, outWidth))
				xAt, messagesAt = xEnd, messagesEnd
			}
			return graph.Concatenate(results, 0)
		}
	}
	return ops.WithGradient(mask,
		byBlock("trl,tlw->trw", func(b block) int { return b.links }, width),
		byBlock("trw,tlw->trl", func(block) int { return 1 }, 1))
}
