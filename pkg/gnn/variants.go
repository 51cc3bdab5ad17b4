package gnn

import (
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/ops"
)

// variantWiring is a wiring of plain rows, to which variants are added.
type variantWiring struct {
	*wiring
	plainRows int
	plain     []int32   // each target row's plain row, or None if it is one
	heard     [][]int32 // for each plain source row, the plain rows that it links to
	latest    []int32   // each plain row's latest variant
	changed   []int32
}

// The rank of a variant's link says whether its message is added or taken away.
const (
	added = iota
	takenAway
)

func newVariantWiring(w *wiring, sourceRows int) *variantWiring {
	rows := len(w.self)
	v := &variantWiring{
		wiring: w, plainRows: rows, plain: slices.Repeat([]int32{ops.None}, rows), heard: make([][]int32, sourceRows), latest: make([]int32, rows),
	}
	for e, rank := range w.rank {
		if rank != ops.None {
			w.rank[e], v.heard[w.source[e]] = added, append(v.heard[w.source[e]], w.target[e])
		}
	}
	return v
}

// occlude adds the variants for masking the edge between two plain rows, and
// returns them until the next call. Changed lists the variants one level down,
// and plainBelow has their plain rows.
func (w *variantWiring) occlude(source, target int32, changed, plainBelow []int32) []int32 {
	first := int32(len(w.self))
	w.changed = w.changed[:0]
	variantOf := func(row int32) int {
		if w.latest[row] < first {
			w.latest[row] = int32(len(w.self))
			w.self, w.plain, w.changed = append(w.self, row), append(w.plain, row), append(w.changed, w.latest[row])
		}
		return int(w.latest[row])
	}
	if int(target) < w.plainRows {
		w.add(int(source), variantOf(target), takenAway)
	}
	for _, from := range changed {
		sender := plainBelow[from]
		if int(sender) < w.plainRows {
			own := variantOf(sender)
			w.self[own] = from
			w.add(int(from), own, ops.None)
		}
		for _, row := range w.heard[sender] {
			if sender != source || row != target {
				w.add(int(from), variantOf(row), added)
			}
		}
	}
	return w.changed
}

// variantHop is a flat hop whose variants pass on only their changes.
type variantHop struct {
	*flatHop
	sourcePlain, targetPlain *ops.Index // the first is nil at level 0, which has no variants
}

func newVariantHop(p *pass, w *variantWiring, sourceRows int, sourcePlain *ops.Index) variantHop {
	w.sort()
	h, rows := newFlatHop(p, w.wiring, sourceRows), ops.Padded(p.trace.Device, len(w.self))
	signs := make([]float32, h.sources.Items())
	for e, rank := range w.rank {
		if rank != ops.None {
			signs[e] = float32(1 - 2*rank)
		}
	}
	h.link = p.trace.Floats(signs, len(signs), 1)
	return variantHop{h, sourcePlain, ops.NewIndex(p.trace, ops.Pad(w.plain, rows, ops.None), rows)}
}

func (variantHop) maxAtTarget(*graph.Node) *graph.Node { panic(ErrNotAdditive) }
func (variantHop) sumAtTarget(*graph.Node) *graph.Node { panic(ErrNotAdditive) }

func (h variantHop) sum(rows *lazy, factors []*lazy, loops bool) *lazy {
	if slices.ContainsFunc(factors, func(factor *lazy) bool { return factor.masked }) {
		panic(ErrNotAdditive)
	}
	if h.sourcePlain != nil {
		rows = rows.then(func(x *graph.Node) *graph.Node { return graph.Sub(x, h.sourcePlain.Gather(x)) })
	}
	sum := h.flatHop.sum(rows, factors, loops).then(func(x *graph.Node) *graph.Node { return graph.Add(x, h.targetPlain.Gather(x)) })
	sum.masked = true
	return sum
}
