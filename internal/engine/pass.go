// Package engine runs a network on a graph without fixing how the graph lies in
// tensors. A [Pass] takes values through one [Hop] for each round of message
// passing. The packages under internal/layout supply the hops, and pkg/gnn wraps
// the pass in the types that a layer is written against.
//
// A level is the rows that hold values after some number of hops: level 0 has the
// input features. A layout may give a node several rows of a level, or none.
// docs/architecture.md has a worked example.
package engine

import (
	"fmt"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// Pass is one application of a network to one layout of a graph.
type Pass struct {
	Trace *device.Trace
	Edges EdgeKind
	// Hops leads from each level to the next. The last one serves all later levels,
	// so a layout of the whole graph needs only one.
	Hops []Hop
	// Tally traces a Count for the rows of level 0, as [rows, 1].
	Tally func(Count) *graph.Node
	// Random is the source of dropout. It is nil unless the pass is for training.
	Random *ops.Random
	// Attention collects the results of softmaxes over edges, as they are traced.
	Attention []*graph.Node

	weight      func(WeightSpec) Parameter
	counts      map[Count]*Lazy
	masks       []*graph.Node
	maskVersion int    // counts the calls of SetMasks
	traits      Traits // as far as the layers have shown them
}

// Hop returns the hop that leads from a level to the next.
func (p *Pass) Hop(level int) Hop { return p.Hops[min(level, len(p.Hops)-1)] }

// Constant returns a value that no mask changes.
func (p *Pass) Constant(build func() *graph.Node) *Lazy { return &Lazy{pass: p, build: build} }

// Count returns a Count for the rows of level 0, as [rows, 1].
func (p *Pass) Count(c Count) *Lazy {
	if p.counts == nil {
		p.counts = map[Count]*Lazy{}
	}
	if p.counts[c] == nil {
		p.counts[c] = p.Constant(func() *graph.Node { return p.Tally(c) })
	}
	return p.counts[c]
}

// Weight returns one of the network's weights.
func (p *Pass) Weight(spec WeightSpec) Parameter { return p.weight(spec) }

// The masks of an explainer, in the order in which SetMasks takes them.
const (
	EdgeMask = iota
	FeatureMask
)

// Mask returns the EdgeMask or the FeatureMask, whichever tensor that is at the time.
func (p *Pass) Mask(which int) *Lazy {
	return &Lazy{pass: p, Masked: true, build: func() *graph.Node { return p.masks[which] }}
}

// SetMasks replaces the masks. What depends on them is traced again when it is next read.
func (p *Pass) SetMasks(masks ...*graph.Node) {
	p.masks = masks
	p.maskVersion++
}

// Drops reports whether dropout at that rate does anything in this pass.
func (p *Pass) Drops(rate float64) bool {
	if !(rate >= 0 && rate < 1) {
		panic(fmt.Errorf("gnn: dropout must be at least 0 and below 1, not %v", rate))
	}
	return p.Random != nil && rate > 0
}

// Dropout returns a function that zeroes that share of a tensor, and scales up the rest.
func (p *Pass) Dropout(rate float64) func(*graph.Node) *graph.Node {
	return func(x *graph.Node) *graph.Node {
		kept := graph.Sign(graph.MaxScalar(graph.SubScalar(p.Random.Uniform(x.Shape().Dimensions...), rate), 0))
		return graph.Mul(x, graph.StopGradient(graph.DivScalar(kept, 1-rate)))
	}
}

// Padded returns the nodes of a level's rows, with ops.None for the device's padding.
func (p *Pass) Padded(nodes []int) []int {
	return ops.Pad(nodes, ops.Padded(p.Trace.Device, len(nodes)), ops.None)
}
