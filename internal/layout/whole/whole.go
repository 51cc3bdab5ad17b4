// Package whole runs a network with a row for every node: for prediction, and for
// the soft edges of attacks. For training it has the same on the part of the graph
// that can reach some nodes.
package whole

import (
	"fmt"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/layout/flat"
	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Logits traces the logits of the nodes when they are joined by edges, in place
// of the graph's own. An edge that the graph lacks carries what an inserted one does.
//
// Edge i counts strength[i] times, or once if strength is nil. That is a column,
// and may be longer than edges. Learned is as in engine.Bound.Run. The result is
// [rows, classes], with padding after the last node.
func Logits(t *device.Trace, b *engine.Bound, edges []graphs.Edge, strength *graph.Node, learned []*graph.Node) *graph.Node {
	return NewHop(t, b, edges, strength).Logits(b, learned)
}

// Hop is a flat hop from every node to every node.
type Hop struct {
	*flat.Hop
	// Senders groups the edges by their sources, for counting those out of a node.
	Senders ops.Grouping

	wiring *flat.Wiring
}

// NewHop starts a pass along edges with those strengths, which are as in Logits.
func NewHop(t *device.Trace, b *engine.Bound, edges []graphs.Edge, strength *graph.Node) Hop {
	g := b.Graph
	for _, e := range edges {
		outside := min(e.Source, e.Target) < 0 || max(e.Source, e.Target) >= g.NumNodes()
		if outside || e.Source == e.Target && g.EdgeID(e) == graphs.Absent {
			panic(fmt.Errorf("gnn: edge %d to %d is a self-loop that the graph lacks, or names a node outside 0 to %d",
				e.Source, e.Target, g.NumNodes()-1))
		}
	}
	w := flat.Whole(g, edges)
	h := flat.New(b.NewPass(t), w, g.NumNodes())
	if strength != nil {
		h.Strength = h.PerEdge(w.Rank, ops.Dim(strength, 0)).Gather(strength)
		h.Wiring = nil
	}
	return Hop{h, h.Sources, w}
}

// Logits traces the network with this hop at every level.
func (h Hop) Logits(b *engine.Bound, learned []*graph.Node) *graph.Node {
	p := h.Pass
	nodes := p.Padded(b.Graph.Nodes())
	p.Hops = []engine.Hop{h.Hop}
	p.Tally = func(c engine.Count) *graph.Node {
		if c.Of == engine.LastSelfLoop {
			return b.HostTally(p, nodes)(c)
		}
		return h.tally(c)
	}
	return b.Logits(p, nodes, learned)
}

// tally sums the strengths, so that a degree follows a soft edge and has a gradient.
func (h Hop) tally(c engine.Count) *graph.Node {
	counted := h.Strengths(engine.NoLoops)
	if c.Of == engine.SelfLoops {
		counted = graph.Sub(h.Strength, counted)
	}
	if c.Weighted {
		counted = graph.Mul(counted, engine.EdgeWeights(h.Carried))
	}
	if c.Of == engine.Outgoing {
		return h.Senders.Sum(counted)
	}
	return h.Targets.Sum(counted)
}

// Around traces the logits [rows, classes] of some nodes, with padding after the
// last, at the cost of their joint receptive field. Learned is as in
// engine.Bound.Run, and there is dropout unless random is nil.
func Around(t *device.Trace, b *engine.Bound, nodes []int, learned []*graph.Node, random *ops.Random) *graph.Node {
	p := b.NewPass(t)
	p.Random, p.Hops = random, make([]engine.Hop, b.Hops)
	rows := flat.OneGroup(nodes)
	for l := b.Hops - 1; l >= 0; l-- {
		var w *flat.Wiring
		rows, w = flat.Expand(b.Graph, rows)
		p.Hops[l] = flat.New(p, w, len(rows.Nodes))
	}
	inputs := p.Padded(rows.Nodes)
	p.Tally = b.HostTally(p, inputs)
	return b.Logits(p, inputs, learned)
}
