// Package flat has the hop that lists its edges, and passes messages by gathering
// and summing rows. It fits any graph and any network, so it is the reference: a
// new operation is written here once, and the faster layouts build on it.
package flat

import (
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/ops"
)

// Hop is an engine.ListHop. Each of its tensors has a row for each edge.
type Hop struct {
	Pass *engine.Pass
	// Selves gives each target row the source row of the same node.
	Selves *ops.Index
	// Sources and Targets give each edge its row of either level.
	Sources *ops.Index
	Targets ops.Grouping
	// Added is 1 for an added self-loop, and 0 for any other edge.
	Added *graph.Node
	// Strength is that of an edge of the graph, and 0 for an added self-loop or padding.
	Strength *graph.Node
	// Carried is the edges' data, or nil if engine.EdgeKind has no columns.
	Carried *graph.Node
	// Mask scales each edge's message. It is nil without an explainer.
	Mask *engine.Lazy
	// Wiring is nil unless the edges are known on the host, and all have full strength.
	Wiring *Wiring
}

// New feeds w, whose source level has that many rows before padding.
func New(p *engine.Pass, w *Wiring, sourceRows int) *Hop {
	t := p.Trace
	edges, targetRows := ops.Padded(t.Device, len(w.Source)), ops.Padded(t.Device, len(w.Self))
	sourceRows = ops.Padded(t.Device, sourceRows)
	index := func(of []int32, items, groups int) *ops.Index {
		return ops.NewIndex(t, ops.Pad(of, items, ops.None), groups)
	}
	added, strength := make([]float32, edges), make([]float32, edges)
	for e, rank := range w.Rank {
		if rank == ops.None {
			added[e] = 1
		} else {
			strength[e] = 1
		}
	}
	return &Hop{
		Pass:     p,
		Selves:   index(w.Self, targetRows, sourceRows),
		Sources:  index(w.Source, edges, sourceRows),
		Targets:  index(w.Target, edges, targetRows),
		Added:    t.Floats(added, edges, 1),
		Strength: t.Floats(strength, edges, 1),
		Carried:  FeedData(p, w.Graph, w.ID, edges),
		Wiring:   w,
	}
}

// PerEdge returns the index that gives each edge one of n values, or none.
func (h *Hop) PerEdge(of []int32, n int) *ops.Index {
	return ops.NewIndex(h.Pass.Trace, ops.Pad(of, h.Sources.Items(), ops.None), n)
}

// Keep implements engine.Hop.
func (h *Hop) Keep(rows *graph.Node) *graph.Node { return h.Selves.Gather(rows) }

// Narrows implements engine.Hop.
func (h *Hop) Narrows() bool { return 2*h.Selves.Items() < h.Selves.Groups() }

// Source implements engine.Hop.
func (h *Hop) Source(rows *graph.Node) *graph.Node { return h.Sources.Gather(rows) }

// Target implements engine.Hop.
func (h *Hop) Target(rows *engine.Lazy) *engine.Lazy { return rows.Pick(h.Keep).Then(h.Targets.Gather) }

// Strengths implements engine.Hop.
func (h *Hop) Strengths(loops engine.Loops) *graph.Node {
	strengths := h.Strength
	if loops != engine.OwnLoops && h.Pass.Edges.SelfLoops {
		strengths = graph.Mul(strengths, graph.OneMinus(engine.IsOwnLoop(h.Carried)))
	}
	if loops == engine.AddedLoops {
		return graph.Add(strengths, h.Added)
	}
	return strengths
}

// IsAddedLoop implements engine.Hop.
func (h *Hop) IsAddedLoop() *graph.Node { return h.Added }

// Data implements engine.ListHop.
func (h *Hop) Data() *graph.Node { return h.Carried }

// MaxAtTarget implements engine.Hop.
func (h *Hop) MaxAtTarget(edges *graph.Node) *graph.Node {
	return h.Targets.Gather(h.Targets.Max(edges))
}

// SumAtTarget implements engine.Hop.
func (h *Hop) SumAtTarget(edges *graph.Node) *graph.Node {
	return h.Targets.Gather(h.Targets.Sum(edges))
}

// Masked implements engine.ListHop.
func (h *Hop) Masked(messages *engine.Lazy) *engine.Lazy {
	if h.Mask == nil {
		return messages
	}
	return messages.With(h.Mask, graph.Mul)
}

// Coefficients multiplies the factors and the edges' strengths.
func (h *Hop) Coefficients(factors []*engine.Lazy, loops engine.Loops) *engine.Lazy {
	strengths := h.Pass.Constant(func() *graph.Node { return h.Strengths(loops) })
	return engine.Product(slices.Concat([]*engine.Lazy{strengths}, factors)...)
}

// Sum implements engine.Hop.
func (h *Hop) Sum(rows *engine.Lazy, factors []*engine.Lazy, loops engine.Loops) *engine.Lazy {
	return engine.SumScaled(h.Sources, h.Targets, rows, h.Masked(h.Coefficients(factors, loops)))
}

// SumEdges implements engine.ListHop.
func (h *Hop) SumEdges(messages *engine.Lazy, loops engine.Loops) *engine.Lazy {
	return messages.With(h.Masked(h.Coefficients(nil, loops)), graph.Mul).Then(h.Targets.Sum)
}
