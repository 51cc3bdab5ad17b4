// Package occlude masks each edge of many receptive fields in turn, in one pass.
package occlude

import (
	"iter"
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/layout/field"
	"github.com/gnnprobe/gnnprobe/internal/layout/flat"
	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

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

// variant is a row of Logits, and the edge that is masked in it.
type variant struct{ row, source, target, copy int32 }

// New traces the targets' variants, for a network that is Additive and has a hop.
// Like GoMLX's functions it panics on failure, for Device.Compile to catch.
func New(t *device.Trace, b *engine.Bound, targets []int) *Occluded {
	// A level starts with the nodes of the next, so a node has one row in them all.
	inputs, hops := flat.OneGroup(targets), make([]*variantWiring, b.Hops)
	for l := b.Hops - 1; l >= 0; l-- {
		var w *flat.Wiring
		inputs, w = flat.Expand(b.Graph, inputs)
		hops[l] = newVariantWiring(w, len(inputs.Nodes))
	}
	o := &Occluded{variants: make([][]variant, len(targets))}
	for _, e := range hops[0].plainEdges {
		var changed, plainRows []int32
		for _, w := range hops {
			changed, plainRows = w.occlude(e, changed, plainRows), w.plain
		}
		source, target := inputs.Nodes[e.source], inputs.Nodes[e.target]
		masked := variant{source: int32(source), target: int32(target)}
		if b.Graph.HasRepeats() || source == target {
			masked.copy = e.rank - int32(b.Graph.Rank(target, source))
		}
		for _, masked.row = range changed {
			o.variants[plainRows[masked.row]] = append(o.variants[plainRows[masked.row]], masked)
		}
	}

	p := b.NewPass(t)
	p.Hops = make([]engine.Hop, b.Hops)
	sourceRows, sourcePlain := len(inputs.Nodes), (*ops.Index)(nil)
	for l, w := range hops {
		h := newVariantHop(p, w, sourceRows, sourcePlain)
		p.Hops[l], sourceRows, sourcePlain = h, len(w.Self), h.targetPlain
	}
	rows := ops.Pad(slices.Clone(hops[b.Hops-1].plain), sourcePlain.Items(), ops.None)
	for i := range targets {
		rows[i] = int32(i)
	}
	o.Target = ops.NewIndex(t, rows, len(rows))
	nodes := p.Padded(inputs.Nodes)
	p.Tally = b.HostTally(p, nodes)
	o.Logits = b.Logits(p, nodes, nil)
	return o
}

// Edges yields each edge of the i-th target's field, with the row of Logits in
// which it is masked.
func (o *Occluded) Edges(i int) iter.Seq2[int, graphs.Edge] {
	return func(yield func(int, graphs.Edge) bool) {
		for _, v := range o.variants[i] {
			if !yield(int(v.row), graphs.Edge{Source: int(v.source), Target: int(v.target), Copy: int(v.copy)}) {
				return
			}
		}
	}
}

// Chunks is field.Chunks for New.
func Chunks(d *device.Device, b *engine.Bound, targets []int, memory int) ([][]int, error) {
	g, outer, inner := b.Graph, b.Graph.Walker(), b.Graph.Walker()
	return field.ChunksBy(d, b, targets, memory, func(target int) int {
		edges := 0
		for level := 1; level <= b.Hops; level++ {
			for _, v := range outer.Within(target, b.Hops-level) {
				if edges += 2 * g.Degree(v); level == 1 {
					continue
				}
				edges += field.Size(g, inner, v, level-1)
				for _, u := range g.Neighbours(v) {
					edges += field.Size(g, inner, u, level-1)
				}
			}
		}
		return edges * (64 + 12*b.Widest)
	})
}
