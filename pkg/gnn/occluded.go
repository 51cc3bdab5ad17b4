package gnn

import (
	"errors"
	"iter"
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// ErrNotAdditive is the error of Binding.Occluded for a model in which masking
// one edge can change the coefficient of another, as with attention.
var ErrNotAdditive = errors.New("gnn: the model's coefficients depend on its messages")

// Occluded is the model on some target nodes, with each edge of their receptive
// fields masked in turn.
//
// Every level has plain rows, and then a variant of a row for each edge whose
// masking changes it. A variant's sum is the plain sum plus the change in the
// few messages that differ, so an edge costs what it reaches and no more.
type Occluded struct {
	// Logits is [rows, classes]. The first rows are the targets', without a mask.
	Logits *graph.Node
	// Target takes each row to its target's unmasked row.
	Target *ops.Index

	variants [][]variant // of each target
}

type variant struct{ row, source, target int32 }

// Occluded traces the targets' variants. Like Fields, it panics on failure.
func (b *Binding) Occluded(t *device.Trace, targets []int) *Occluded {
	m := b.model
	if m.hops == 0 {
		panic(ErrIgnoresMask)
	}
	// A level starts with the nodes of the next, so a node has one row in them all.
	inputs, hops := oneGroup(targets), make([]*variantWiring, m.hops)
	for l := m.hops - 1; l >= 0; l-- {
		var w *wiring
		inputs, w = expand(b.graph, inputs)
		hops[l] = newVariantWiring(w, len(inputs.nodes))
	}
	o := &Occluded{variants: make([][]variant, len(targets))}
	first := hops[0]
	for e := range len(first.source) {
		if first.rank[e] == ops.None {
			continue
		}
		var changed []int32
		source, target, below := first.source[e], first.target[e], []int32(nil)
		for _, w := range hops {
			changed, below = w.occlude(source, target, changed, below), w.plain
		}
		for _, row := range changed {
			o.variants[below[row]] = append(o.variants[below[row]], variant{row, int32(inputs.nodes[source]), int32(inputs.nodes[target])})
		}
	}

	p := &pass{trace: t, hops: make([]hop, m.hops)}
	sourceRows, sourcePlain := len(inputs.nodes), (*ops.Index)(nil)
	for l, w := range hops {
		h := newVariantHop(p, w, sourceRows, sourcePlain)
		p.hops[l], sourceRows, sourcePlain = h, len(w.self), h.targetPlain
	}
	rows := ops.Pad(slices.Clone(hops[m.hops-1].plain), sourcePlain.Items(), ops.None)
	for i := range targets {
		rows[i] = int32(i)
	}
	o.Target = ops.NewIndex(t, rows, len(rows))
	nodes := p.padded(inputs.nodes)
	p.setDegrees(b.graph, nodes)
	o.Logits = b.logits(p, nodes, nil)
	return o
}

// Edges yields each edge of the i-th target's field, with the row of Logits in
// which it is masked.
func (o *Occluded) Edges(i int) iter.Seq2[int, Edge] {
	return func(yield func(int, Edge) bool) {
		for _, v := range o.variants[i] {
			if !yield(int(v.row), Edge{int(v.source), int(v.target)}) {
				return
			}
		}
	}
}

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

// OccludedChunks is Chunks for Occluded.
func (b *Binding) OccludedChunks(d *device.Device, targets []int, memory int) ([][]int, error) {
	g, hops, outer, inner := b.graph, b.model.hops, b.graph.Walker(), b.graph.Walker()
	return b.chunks(d, targets, memory, func(target int) int {
		edges := 0
		for level := 1; level <= hops; level++ {
			for _, v := range outer.Within(target, hops-level) {
				if edges += 2 * g.Degree(v); level == 1 {
					continue
				}
				edges += FieldSize(g, inner, v, level-1)
				for _, u := range g.Neighbours(v) {
					edges += FieldSize(g, inner, u, level-1)
				}
			}
		}
		return edges * (64 + 12*b.model.widest)
	})
}

// FieldSize returns the number of edges whose messages reach v within that many hops.
func FieldSize(g *graphs.Graph, walker *graphs.Walker, v, hops int) (edges int) {
	for _, end := range walker.Within(v, hops-1) {
		edges += g.Degree(end)
	}
	return edges
}
