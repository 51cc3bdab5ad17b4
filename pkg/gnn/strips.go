package gnn

import (
	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// stripSlots is the number of one row's mask slots that are summed as a dense
// block. Only the results are scattered, and no index is as long as the mask.
const stripSlots = 8

// newStripHop returns a sharedHop whose few shapes suit a device that compiles,
// and level 0. It gives each row's slots, and their number.
func newStripHop(p *pass, g *graphs.Graph, nodes []int) (h *sharedHop, inputs level, runs []slotRun, slots int) {
	var (
		listed            []nodeLink
		rowOf, messagesOf []int32 // of each strip
		firstListed       = map[int]int{}
	)
	d, order := p.trace.Device, make([]int32, len(nodes))
	for row, v := range nodes {
		count := (g.Degree(v) + stripSlots - 1) / stripSlots
		first, known := firstListed[v]
		if !known {
			first = len(listed) / stripSlots
			firstListed[v] = first
			for rank := range count * stripSlots {
				listed = append(listed, nodeLink{int32(row), int32(rank)})
			}
		}
		order[row], runs = int32(row), append(runs, slotRun{int32(len(rowOf) * stripSlots), 1})
		for i := range count {
			rowOf, messagesOf = append(rowOf, int32(row)), append(messagesOf, int32(first+i))
		}
	}

	strips, rows, distinct := ops.Padded(d, len(rowOf)), ops.Padded(d, len(nodes)), ops.Padded(d, len(listed)/stripSlots)
	byRow := ops.NewIndex(p.trace, ops.Pad(rowOf, strips, ops.None), rows)
	byMessages := ops.NewIndex(p.trace, ops.Pad(messagesOf, strips, ops.None), distinct)
	h, inputs = newSharedHop(p, g, nodes, ops.Pad(order, rows, ops.None), ops.Pad(listed, distinct*stripSlots, nodeLink{}), func(messages *lazy) *lazy {
		byStrip := messages.then(func(m *graph.Node) *graph.Node {
			return graph.Reshape(byMessages.Gather(graph.Reshape(m, distinct, -1)), strips, stripSlots, -1)
		})
		return p.mask(edgeMask).with(byStrip, func(mask, messages *graph.Node) *graph.Node {
			return byRow.Sum(graph.Einsum("sl,slw->sw", graph.Reshape(mask, strips, stripSlots), messages))
		})
	})
	return h, inputs, runs, strips * stripSlots
}
