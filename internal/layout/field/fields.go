// Package field runs a network on the receptive fields of many targets at once,
// each under a mask of its own. That is what an explainer optimises.
//
// Every hop can be flat. The first is the largest, so where it only sums it is a
// sharedHop, whose product is in blocks on the Go backend and in strips on XLA.
// After blocks, the second is a starHop.
package field

import (
	"iter"
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/layout/flat"
	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Fields is the model on the receptive fields of some target nodes, side by
// side in one trace. Each field has its own copy of every edge that can reach
// its target, and each copy has a slot in one long mask.
type Fields struct {
	// Slots is the length of the edge mask, and FeatureSlots that of the
	// feature mask. Both count padding, whose values do not matter.
	Slots, FeatureSlots int

	bound    *engine.Bound
	pass     *engine.Pass
	middle   flat.Level // level 1: the nodes whose incoming edges have slots
	runs     []slotRun  // for each row of middle
	features [][]featureSlot
	logits   *engine.Lazy
}

// slotRun holds the slots of the edges into one row: first, first + stride, and so on.
type slotRun struct{ first, stride int32 }

func (r slotRun) slot(rank int) int { return int(r.first) + rank*int(r.stride) }

// New arranges the targets' receptive fields in t, in time linear in their size.
// Like GoMLX's functions it panics on failure, for Device.Compile to catch.
func New(t *device.Trace, b *engine.Bound, targets []int, features FeatureMask) *Fields {
	if b.Hops == 0 {
		panic(engine.ErrIgnoresMask)
	}
	p := b.NewPass(t)
	p.Hops = make([]engine.Hop, b.Hops)
	f := &Fields{bound: b, pass: p, middle: flat.Level{Nodes: targets}}
	for i := range targets {
		f.middle.Ends = append(f.middle.Ends, i+1)
	}
	wirings := make([]*flat.Wiring, b.Hops)
	for l := b.Hops - 1; l > 0; l-- {
		f.middle, wirings[l] = flat.Expand(b.Graph, f.middle)
	}

	var inputs flat.Level
	switch {
	case !sharesMessages(b, features):
		inputs = f.wireFlat(wirings)
	case t.Device.FixedShapes():
		p.Hops[0], inputs, f.runs, f.Slots = newStripHop(p, b.Graph, f.middle.Nodes)
		f.addUpperHops(1, wirings, f.runs)
	default:
		inputs = f.wireBlocks(wirings)
	}
	p.Tally = b.HostTally(p, p.Padded(inputs.Nodes))
	f.logits = b.Run(p, f.input(inputs, features), nil)
	return f
}

// sharesMessages reports whether the first hop is a sharedHop.
func sharesMessages(b *engine.Bound, features FeatureMask) bool {
	return features == NoFeatures && b.Hops > 1 && b.LinearFirstHop
}

// wireFlat makes every hop flat, and returns level 0, where each field has rows
// of its own.
func (f *Fields) wireFlat(wirings []*flat.Wiring) (inputs flat.Level) {
	g := f.bound.Graph
	f.runs = make([]slotRun, len(f.middle.Nodes))
	for row, v := range f.middle.Nodes {
		f.runs[row], f.Slots = slotRun{int32(f.Slots), 1}, f.Slots+g.Degree(v)
	}
	f.Slots = ops.Padded(f.pass.Trace.Device, f.Slots)
	inputs, wirings[0] = flat.Expand(g, f.middle)
	f.addFlatHop(0, wirings[0], len(inputs.Nodes), f.runs)
	f.addUpperHops(1, wirings, f.runs)
	return inputs
}

// wireBlocks makes the first hops a block hop and a starHop, and returns level 0.
func (f *Fields) wireBlocks(wirings []*flat.Wiring) (inputs flat.Level) {
	p, g := f.pass, f.bound.Graph
	tiles := tile(g, f.middle.Nodes, wirings[1].Self)
	f.runs, f.Slots = tiles.runs, tiles.slots
	var order []int32
	p.Hops[1], order = newStarHop(p, wirings[1], tiles)
	p.Hops[0], inputs = newBlockHop(p, g, f.middle.Nodes, order, tiles)
	f.addUpperHops(2, wirings, ops.Reordered(f.runs, wirings[1].Self))
	return inputs
}

// addUpperHops adds the hops from the given level on, whose rows have those
// slots. An edge has the same slot in every hop.
func (f *Fields) addUpperHops(from int, wirings []*flat.Wiring, runs []slotRun) {
	for l := from; l < len(wirings); l++ {
		sourceRows := len(runs)
		runs = ops.Reordered(runs, wirings[l].Self)
		f.addFlatHop(l, wirings[l], sourceRows, runs)
	}
}

func (f *Fields) addFlatHop(l int, w *flat.Wiring, sourceRows int, runs []slotRun) {
	slots := slices.Clone(w.Rank)
	for e, rank := range w.Rank {
		if rank != ops.None {
			slots[e] = int32(runs[w.Target[e]].slot(int(rank)))
		}
	}
	h := flat.New(f.pass, w, sourceRows)
	bySlot := h.PerEdge(slots, f.Slots)
	h.Mask = f.pass.Mask(engine.EdgeMask).Then(func(mask *graph.Node) *graph.Node {
		return graph.Add(bySlot.Gather(mask), h.Added) // an added self-loop has no slot, and a mask of 1
	})
	f.pass.Hops[l] = h
}

// Logits traces the targets' logits under an edge mask [Slots, 1] and, if
// New was asked for one, a feature mask [FeatureSlots, 1]. The result is
// [rows, classes], with padding after the last target.
//
// The first call traces everything that does not depend on the masks. Make it
// outside any loop, and later calls inside one will reuse those values.
func (f *Fields) Logits(masks ...*graph.Node) *graph.Node {
	f.pass.SetMasks(masks...)
	return f.logits.Get()
}

// Edges yields the slot and the edge of each copy in the i-th target's field,
// in an order that depends on that target alone.
func (f *Fields) Edges(i int) iter.Seq2[int, graphs.Edge] {
	return func(yield func(int, graphs.Edge) bool) {
		from, to := f.middle.Group(i)
		for row := from; row < to; row++ {
			for rank, e := range f.bound.Graph.EdgesInto(f.middle.Nodes[row]) {
				if !yield(f.runs[row].slot(rank), e) {
					return
				}
			}
		}
	}
}

// SlotsOf returns a function that gives the slot of an edge, which must be one
// of those that Edges(i) yields.
func (f *Fields) SlotsOf(i int) func(graphs.Edge) int {
	from, to := f.middle.Group(i)
	runs := make(map[int]slotRun, to-from)
	for row := from; row < to; row++ {
		runs[f.middle.Nodes[row]] = f.runs[row]
	}
	return func(e graphs.Edge) int {
		return runs[e.Target].slot(f.bound.Graph.Rank(e.Target, e.Source) + e.Copy)
	}
}
