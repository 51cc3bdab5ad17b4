package occlude

import (
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/layout/flat"
	"github.com/gnnprobe/gnnprobe/internal/ops"
)

// variantWiring is a wiring of plain rows, to which variants are added.
type variantWiring struct {
	*flat.Wiring
	plainRows  int
	plainEdges []plainEdge
	outOf      [][]plainEdge // each plain source row's edges
	plain      []int32       // each target row's plain row, or None if it is one
	latest     []int32       // each plain row's latest variant
	changed    []int32       // what occlude returns
}

// plainEdge is an edge of the graph between two plain rows. It has the same rows
// and rank in every hop.
type plainEdge struct{ source, target, rank, id int32 }

// In a variantWiring, an edge's rank says whether its message is added or taken away.
const (
	added = iota
	takenAway
)

func newVariantWiring(w *flat.Wiring, sourceRows int) *variantWiring {
	rows := len(w.Self)
	v := &variantWiring{
		Wiring:    w,
		plainRows: rows,
		outOf:     make([][]plainEdge, sourceRows),
		plain:     slices.Repeat([]int32{ops.None}, rows),
		latest:    make([]int32, rows),
	}
	for i, rank := range w.Rank {
		if rank == ops.None {
			continue
		}
		e := plainEdge{source: w.Source[i], target: w.Target[i], rank: rank}
		if w.ID != nil {
			e.id = w.ID[i]
		}
		w.Rank[i], v.plainEdges, v.outOf[e.source] = added, append(v.plainEdges, e), append(v.outOf[e.source], e)
	}
	return v
}

// occlude adds the variants for masking one edge, and returns them until the next
// call. ChangedBelow lists its variants one level down, and plainBelow has the
// plain row of each row there.
func (w *variantWiring) occlude(masked plainEdge, changedBelow, plainBelow []int32) []int32 {
	first := int32(len(w.Self))
	w.changed = w.changed[:0]
	variantOf := func(row int32) int {
		if w.latest[row] < first {
			w.latest[row] = int32(len(w.Self))
			w.Self, w.plain, w.changed = append(w.Self, row), append(w.plain, row), append(w.changed, w.latest[row])
		}
		return int(w.latest[row])
	}
	if int(masked.target) < w.plainRows {
		w.Add(int(masked.source), variantOf(masked.target), takenAway, int(masked.id))
	}
	for _, from := range changedBelow {
		sender := plainBelow[from]
		if int(sender) < w.plainRows {
			own := variantOf(sender)
			w.Self[own] = from
			w.AddLoop(own)
		}
		for _, e := range w.outOf[sender] {
			if e != masked {
				w.Add(int(from), variantOf(e.target), added, int(e.id))
			}
		}
	}
	return w.changed
}

// variantHop is a flat hop whose variants pass on only their changes.
type variantHop struct {
	*flat.Hop
	sourcePlain, targetPlain *ops.Index // the first is nil at level 0, which has no variants
}

func newVariantHop(p *engine.Pass, w *variantWiring, sourceRows int, sourcePlain *ops.Index) variantHop {
	w.Sort()
	h, rows := flat.New(p, w.Wiring, sourceRows), ops.Padded(p.Trace.Device, len(w.Self))
	signs := make([]float32, h.Sources.Items())
	for e, rank := range w.Rank {
		if rank != ops.None {
			signs[e] = float32(1 - 2*rank)
		}
	}
	h.Strength = p.Trace.Floats(signs, len(signs), 1)
	return variantHop{h, sourcePlain, ops.NewIndex(p.Trace, ops.Pad(w.plain, rows, ops.None), rows)}
}

// Sum sends each source row's difference from its plain row, and adds each target's
// plain sum to what it receives. A plain row has no plain row, and so gets zeros for both.
func (h variantHop) Sum(rows *engine.Lazy, factors []*engine.Lazy, loops engine.Loops) *engine.Lazy {
	if h.sourcePlain != nil {
		rows = rows.Then(func(x *graph.Node) *graph.Node { return graph.Sub(x, h.sourcePlain.Gather(x)) })
	}
	return h.Hop.Sum(rows, factors, loops).Then(func(x *graph.Node) *graph.Node {
		return graph.Add(x, h.targetPlain.Gather(x))
	})
}
