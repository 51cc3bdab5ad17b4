package gnn

import (
	"errors"
	"iter"
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// ErrIgnoresMask is the error for explaining a model that passes no messages.
var ErrIgnoresMask = errors.New("gnn: the model ignores the edge mask: its output does not pass through Layout.Sum or Layout.Mean")

// Fields is the model on the receptive fields of some target nodes, side by
// side in one trace. Each field has its own copy of every edge that can reach
// its target, and each copy has a slot in one long mask.
type Fields struct {
	// Slots is the length of the edge mask, and FeatureSlots that of the
	// feature mask. Both count padding, whose values do not matter.
	Slots, FeatureSlots int

	binding  *Binding
	pass     *pass
	middle   level     // level 1: the nodes whose incoming edges have slots
	runs     []slotRun // for each row of middle
	features [][]featureSlot
	output   Nodes
}

// slotRun holds the slots of the edges into one row.
type slotRun struct{ first, stride int32 }

func (r slotRun) slot(rank int) int { return int(r.first) + rank*int(r.stride) }

// Fields arranges the targets' receptive fields in t, in time linear in their
// size. Like GoMLX's functions it panics on failure, for Device.Compile to catch.
func (b *Binding) Fields(t *device.Trace, targets []int, features FeatureMask) *Fields {
	m := b.model
	if m.hops == 0 {
		panic(ErrIgnoresMask)
	}
	p := &pass{trace: t, weight: m.using(t.FeedAll(m.Tensors())), hops: make([]hop, m.hops)}
	f := &Fields{binding: b, pass: p, middle: level{nodes: targets}}
	for i := range targets {
		f.middle.ends = append(f.middle.ends, i+1)
	}
	wirings := make([]*wiring, m.hops)
	for l := m.hops - 1; l > 0; l-- {
		f.middle, wirings[l] = expand(b.graph, f.middle)
	}

	var inputs level
	switch {
	case features != NoFeatures || m.hops == 1:
		inputs = f.wireFlat(wirings)
	case t.Device.FixedShapes():
		p.hops[0], inputs, f.runs, f.Slots = newStripHop(p, b.graph, f.middle.nodes)
		f.addUpperHops(1, wirings, f.runs)
	default:
		inputs = f.wireBlocks(wirings)
	}
	p.setDegrees(b.graph, p.padded(inputs.nodes))
	f.output = p.run(m.architecture, f.input(inputs, features), m.classes)
	return f
}

// wireFlat makes every hop flat, and returns level 0, where each field has rows
// of its own.
func (f *Fields) wireFlat(wirings []*wiring) (inputs level) {
	g := f.binding.graph
	f.runs = make([]slotRun, len(f.middle.nodes))
	for row, v := range f.middle.nodes {
		f.runs[row], f.Slots = slotRun{int32(f.Slots), 1}, f.Slots+g.Degree(v)
	}
	f.Slots = ops.Padded(f.pass.trace.Device, f.Slots)
	inputs, wirings[0] = expand(g, f.middle)
	f.addFlatHop(0, wirings[0], len(inputs.nodes), f.runs)
	f.addUpperHops(1, wirings, f.runs)
	return inputs
}

// wireBlocks makes the first hops a block hop and a starHop, and returns level 0.
func (f *Fields) wireBlocks(wirings []*wiring) (inputs level) {
	p, g := f.pass, f.binding.graph
	tiles := tile(g, f.middle.nodes, wirings[1].self)
	f.runs, f.Slots = tiles.runs, tiles.slots
	var order []int32
	p.hops[1], order = newStarHop(p, wirings[1], tiles)
	p.hops[0], inputs = newBlockHop(p, g, f.middle.nodes, order, tiles)
	f.addUpperHops(2, wirings, ops.Reordered(f.runs, wirings[1].self))
	return inputs
}

// addUpperHops adds the hops from the given level on, whose rows have those
// slots. An edge has the same slot in every hop.
func (f *Fields) addUpperHops(from int, wirings []*wiring, runs []slotRun) {
	for l := from; l < len(wirings); l++ {
		sourceRows := len(runs)
		runs = ops.Reordered(runs, wirings[l].self)
		f.addFlatHop(l, wirings[l], sourceRows, runs)
	}
}

func (f *Fields) addFlatHop(l int, w *wiring, sourceRows int, runs []slotRun) {
	slots := slices.Clone(w.rank)
	for e, rank := range w.rank {
		if rank != ops.None {
			slots[e] = int32(runs[w.target[e]].slot(int(rank)))
		}
	}
	h := newFlatHop(f.pass, w, sourceRows)
	bySlot := h.perEdge(slots, f.Slots)
	h.mask = f.pass.mask(edgeMask).then(func(mask *graph.Node) *graph.Node { return graph.Add(bySlot.Gather(mask), h.isLoop) })
	f.pass.hops[l] = h
}

// Logits traces the targets' logits under an edge mask [Slots, 1] and, if
// Fields was asked for one, a feature mask [FeatureSlots, 1]. The result is
// [rows, classes], with padding after the last target.
//
// The first call traces everything that does not depend on the masks. Make it
// outside any loop, and later calls inside one will reuse those values.
func (f *Fields) Logits(masks ...*graph.Node) *graph.Node {
	f.pass.masks = masks
	f.pass.maskVersion++
	return f.output.value.get()
}

// Edges yields the slot and the edge of each copy in the i-th target's field,
// in an order that depends on that target alone.
func (f *Fields) Edges(i int) iter.Seq2[int, Edge] {
	return func(yield func(int, Edge) bool) {
		from, to := f.middle.group(i)
		for row := from; row < to; row++ {
			v := f.middle.nodes[row]
			for rank, u := range f.binding.graph.Neighbours(v) {
				if !yield(f.runs[row].slot(rank), Edge{Source: u, Target: v}) {
					return
				}
			}
		}
	}
}

// SlotsOf returns a function that gives the slot of an edge, which must be one
// of those that Edges(i) yields.
func (f *Fields) SlotsOf(i int) func(Edge) int {
	from, to := f.middle.group(i)
	runs := make(map[int]slotRun, to-from)
	for row := from; row < to; row++ {
		runs[f.middle.nodes[row]] = f.runs[row]
	}
	return func(e Edge) int {
		return runs[e.Target].slot(f.binding.graph.Rank(e.Target, e.Source))
	}
}
