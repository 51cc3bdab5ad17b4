package gnn

import (
	"errors"
	"iter"
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/device"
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
			if !yield(int(v.row), Edge{Source: int(v.source), Target: int(v.target)}) {
				return
			}
		}
	}
}
