package flat

import (
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// ByEntry implements engine.ListHop. It needs a Wiring, with strengths of 1.
func (h *Hop) ByEntry(sent engine.Entries, width int, loops engine.Loops) (engine.EntryHop, bool) {
	if h.Wiring == nil {
		return engine.EntryHop{}, false
	}
	l := entryList{sent: sent, ofRow: make([][]int32, h.Sources.Groups()), cellOf: make([]int32, width)}
	for entry, row := range sent.Row {
		l.ofRow[row] = append(l.ofRow[row], int32(entry))
	}
	if l.repeatsAColumn() {
		return engine.EntryHop{}, false
	}
	for target, edges := range h.Wiring.edgesByTarget(loops) {
		l.addTarget(int32(target), edges, h.Wiring.Source)
	}

	t := h.Pass.Trace
	n, order := ops.Padded(t.Device, len(l.cell)), ops.FastOrder(l.cell, len(l.cells.Row))
	index := func(of []int32, groups int) *ops.Index {
		return ops.NewIndex(t, ops.Pad(ops.Reordered(of, order), n, ops.None), groups)
	}
	byEntry := &Hop{
		Pass:     h.Pass,
		Sources:  index(l.entry, ops.Padded(t.Device, len(sent.Row))),
		Targets:  index(l.cell, ops.Padded(t.Device, len(l.cells.Row))),
		Strength: graph.Ones(t.Graph, device.Shape(n, 1)),
	}
	if h.Mask != nil {
		byEntry.Mask = h.Mask.Then(index(l.edge, h.Sources.Items()).Gather)
	}
	return engine.EntryHop{ListHop: byEntry, Cells: l.cells, Rows: h.Selves.Items()}, true
}

// edgesByTarget lists, for each target row, the edges that a layer with those self-loops has.
func (w *Wiring) edgesByTarget(loops engine.Loops) [][]int32 {
	edgesOf := make([][]int32, len(w.Self))
	for e, target := range w.Target {
		added := w.Rank[e] == ops.None
		own := !added && w.Source[e] == w.Self[target]
		if added && loops == engine.AddedLoops || own && loops == engine.OwnLoops || !added && !own {
			edgesOf[target] = append(edgesOf[target], int32(e))
		}
	}
	return edgesOf
}

// entryList is the edges of an engine.EntryHop, while they are listed.
type entryList struct {
	sent  engine.Entries
	ofRow [][]int32 // each source row's entries

	edge, entry, cell []int32 // of each
	cells             engine.Entries
	cellOf            []int32 // 1 + each column's latest cell
}

// repeatsAColumn reports whether a row stores a number in parts, whose largest is not its own.
func (l *entryList) repeatsAColumn() bool {
	lastRow := slices.Repeat([]int{ops.None}, len(l.cellOf))
	for row, entries := range l.ofRow {
		for _, entry := range entries {
			column := l.sent.Column[entry]
			if lastRow[column] == row {
				return true
			}
			lastRow[column] = row
		}
	}
	return false
}

func (l *entryList) add(edge, entry, cell int32) {
	l.edge, l.entry, l.cell = append(l.edge, edge), append(l.entry, entry), append(l.cell, cell)
}

func (l *entryList) addTarget(target int32, edges, sourceOf []int32) {
	first := int32(len(l.cells.Row))
	var negatives []int // in each of the target's cells
	for _, e := range edges {
		for _, entry := range l.ofRow[sourceOf[e]] {
			column := l.sent.Column[entry]
			if l.cellOf[column] <= first {
				l.cells.Row, l.cells.Column = append(l.cells.Row, target), append(l.cells.Column, column)
				l.cellOf[column], negatives = int32(len(l.cells.Row)), append(negatives, 0)
			}
			cell := l.cellOf[column] - 1
			if l.add(e, entry, cell); l.sent.Values[entry] < 0 {
				negatives[cell-first]++
			}
		}
	}
	for i, count := range negatives {
		if count > 0 && count < len(edges) { // a 0 that is not stored may be the largest
			l.add(ops.None, ops.None, first+int32(i))
		}
	}
}
