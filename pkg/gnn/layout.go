package gnn

import (
	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/ops"
)

// Layout is the graph as a layer sees it. Messages go along directed edges,
// from a source to a target. A repeated edge counts each time.
//
// Two things can act on an edge without the layer's knowledge. An attacker's
// strength s makes it a soft edge: degrees, Softmax and every reduction count it s
// times, so strengths of 0 and 1 give the edited graph's output. An explainer's
// mask scales its finished message in Sum, Mean and Reduce, and renormalises nothing.
type Layout struct {
	pass  *engine.Pass
	loops engine.Loops
}

// WithSelfLoops returns the layout in which each node has one self-loop, which no
// attack or mask touches. Any that the graph has of its own are left out.
func (g Layout) WithSelfLoops() Layout { return Layout{g.pass, engine.AddedLoops} }

// WithoutSelfLoops returns the layout without any self-loops. By default, those
// that the graph has are edges like any other.
func (g Layout) WithoutSelfLoops() Layout { return Layout{g.pass, engine.NoLoops} }

// Degree returns the number of edges into each node. It counts the whole
// graph's, even where the layout holds only a part.
func (g Layout) Degree() Nodes { return g.degree(engine.Incoming, false) }

// OutDegree is Degree for the edges out of each node.
func (g Layout) OutDegree() Nodes { return g.degree(engine.Outgoing, false) }

// WeightedDegree is Degree when each edge counts as its weight. A self-loop that
// WithSelfLoops adds counts as 1.
func (g Layout) WeightedDegree() Nodes { return g.degree(engine.Incoming, true) }

// WeightedOutDegree is WeightedDegree for the edges out of each node.
func (g Layout) WeightedOutDegree() Nodes { return g.degree(engine.Outgoing, true) }

func (g Layout) degree(of engine.Edges, weighted bool) Nodes {
	degree := g.count(of, weighted)
	switch {
	case g.loops == engine.AddedLoops:
		return degree.Map(graph.OnePlus)
	case g.loops == engine.OwnLoops && g.pass.Edges.SelfLoops:
		return degree.Add(g.count(engine.SelfLoops, weighted))
	}
	return degree
}

func (g Layout) count(of engine.Edges, weighted bool) Nodes {
	return Nodes{pass: g.pass, width: 1, value: g.pass.Count(engine.Count{Of: of, Weighted: weighted && g.Weighted()})}
}

// LoopWeight gives each node the weight of the last self-loop that the graph lists
// for it, or fill if it has none. That is the one which PyG's GCNConv keeps.
func (g Layout) LoopWeight(fill float64) Nodes {
	lacking := g.count(engine.LastSelfLoop, false).Map(func(has *graph.Node) *graph.Node {
		return graph.MulScalar(graph.OneMinus(has), fill)
	})
	return g.count(engine.LastSelfLoop, true).Add(lacking)
}

// Weighted reports whether the graph's edges have weights.
func (g Layout) Weighted() bool { return g.pass.Edges.Weighted }

// Weights gives each edge its weight, which is 1 in a graph without any. No
// reduction uses them unless it is given them. An added self-loop gets 0.
func (g Layout) Weights() Edges {
	if !g.Weighted() {
		return g.AddedLoops().Map(graph.OneMinus)
	}
	return g.carried(1, g.pass.ReadWeights)
}

// Attributes gives each edge its attributes, and an added self-loop zeros. In a
// graph without any, the result has a Width of 0 and must not be used.
func (g Layout) Attributes() Edges { return g.carried(g.pass.Edges.Attributes, g.pass.ReadAttributes) }

func (g Layout) carried(width int, pick func(data *graph.Node) *graph.Node) Edges {
	return edgesOf(g.pass, 0, width, func(level int) *engine.Lazy {
		if width == 0 {
			panic(errNoAttributes)
		}
		return g.pass.Constant(g.pass.ListHop(level, width).Data).Then(pick)
	})
}

// AddedLoops is 1 on each self-loop that WithSelfLoops adds, and 0 on other edges.
func (g Layout) AddedLoops() Edges {
	return edgesOf(g.pass, 0, 1, func(level int) *engine.Lazy { return g.pass.Constant(g.pass.Hop(level).IsAddedLoop) })
}

// Source gives each edge its source's row.
func (g Layout) Source(x Nodes) Edges {
	return edgesOf(g.pass, x.level, x.width, func(level int) *engine.Lazy {
		return x.at(level).Then(g.pass.Hop(level).Source)
	})
}

// Target gives each edge its target's row.
func (g Layout) Target(x Nodes) Edges {
	return edgesOf(g.pass, x.level, x.width, func(level int) *engine.Lazy { return g.pass.Hop(level).Target(x.at(level)) })
}

// Softmax normalises each column of scores, such as one for each attention head,
// over the edges into each node.
func (g Layout) Softmax(scores Edges) Edges {
	return edgesOf(g.pass, scores.level, scores.width, func(level int) *engine.Lazy {
		h := g.pass.Hop(level)
		return scores.at(level).Then(func(e *graph.Node) *graph.Node {
			// An absent edge may lie far above the largest present one. It is capped,
			// so that its strength of 0 still cancels it.
			const ceiling, epsilon = 30, 1e-16
			strengths := h.Strengths(g.loops)
			exp := graph.Exp(graph.MinScalar(graph.Sub(e, largestPresent(h, e, strengths)), ceiling))
			total := h.SumAtTarget(graph.Mul(exp, strengths))
			if g.loops != engine.AddedLoops {
				// At a node without edges, a missing one gets the 1 that it would have if inserted.
				empty := ops.Indicator(graph.IsZero(total))
				exp, total = graph.Add(graph.Mul(exp, graph.OneMinus(empty)), empty), graph.Add(total, empty)
			}
			attention := graph.Div(exp, graph.AddScalar(total, epsilon))
			g.pass.Attention = append(g.pass.Attention, graph.Mul(attention, strengths))
			return attention
		})
	})
}

// largestPresent gives each edge the largest of the values at its target, among
// the edges whose strength is above 0. It has no gradient.
func largestPresent(h engine.Hop, values, strengths *graph.Node) *graph.Node {
	const absent = -1e30
	present := graph.Add(values, graph.MulScalar(graph.OneMinus(graph.Sign(strengths)), absent))
	return h.MaxAtTarget(graph.StopGradient(present))
}

// nonZero returns x with 1 in place of 0, so that 0 / nonZero(0) is 0.
func nonZero(x *graph.Node) *graph.Node { return graph.Add(x, ops.Indicator(graph.IsZero(x))) }
