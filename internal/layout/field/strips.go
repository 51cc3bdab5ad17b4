package field

import (
	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/layout/flat"
	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// stripSlots is the number of one row's mask slots that are summed as a dense
// block. Only the results are scattered, and no index is as long as the mask.
const stripSlots = 8

// newStripHop returns a sharedHop whose few shapes suit a device that compiles,
// and level 0. It gives each row's slots, and their number.
func newStripHop(p *engine.Pass, g *graphs.Graph, nodes []int) (h *sharedHop, inputs flat.Level, runs []slotRun, slots int) {
	var (
		listed            []rowEdge
		rowOf, messagesOf []int32 // of each strip
		firstListed       = map[int]int{}
	)
	d, order := p.Trace.Device, make([]int32, len(nodes))
	for row, v := range nodes {
		count := (g.Degree(v) + stripSlots - 1) / stripSlots
		first, known := firstListed[v]
		if !known {
			first = len(listed) / stripSlots
			firstListed[v] = first
			for rank := range count * stripSlots {
				listed = append(listed, rowEdge{int32(row), int32(rank)})
			}
		}
		order[row], runs = int32(row), append(runs, slotRun{int32(len(rowOf) * stripSlots), 1})
		for i := range count {
			rowOf, messagesOf = append(rowOf, int32(row)), append(messagesOf, int32(first+i))
		}
	}

	strips, rows, distinct := ops.Padded(d, len(rowOf)), ops.Padded(d, len(nodes)), ops.Padded(d, len(listed)/stripSlots)
	byRow := ops.NewIndex(p.Trace, ops.Pad(rowOf, strips, ops.None), rows)
	byMessages := ops.NewIndex(p.Trace, ops.Pad(messagesOf, strips, ops.None), distinct)
	order, listed = ops.Pad(order, rows, ops.None), ops.Pad(listed, distinct*stripSlots, rowEdge{})
	h, inputs = newSharedHop(p, g, nodes, order, listed, func(messages *engine.Lazy) *engine.Lazy {
		byStrip := messages.Then(func(m *graph.Node) *graph.Node {
			return graph.Reshape(byMessages.Gather(graph.Reshape(m, distinct, -1)), strips, stripSlots, -1)
		})
		return p.Mask(engine.EdgeMask).With(byStrip, func(mask, messages *graph.Node) *graph.Node {
			return byRow.Sum(graph.Einsum("sl,slw->sw", graph.Reshape(mask, strips, stripSlots), messages))
		})
	})
	return h, inputs, runs, strips * stripSlots
}
