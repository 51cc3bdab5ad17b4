package gnn

import (
	"fmt"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/ops"
)

// Layout is the graph as a layer sees it. Messages go along directed edges,
// from a source to a target.
//
// Two things can act on an edge without the layer's knowledge. An attacker's
// weight w makes it a soft edge: Degree, Softmax, Sum and Mean all count it w
// times, so weights of 0 and 1 give the edited graph's output. An explainer's
// mask scales its finished message in Sum and Mean, and renormalises nothing.
// Neither touches a self-loop.
type Layout struct {
	pass  *pass
	loops bool
}

// WithSelfLoops returns the layout in which each node is also its own neighbour.
func (g Layout) WithSelfLoops() Layout { return Layout{g.pass, true} }

// Degree returns the number of edges into each node. It counts the whole
// graph's, even where the layout holds only a part.
func (g Layout) Degree() Nodes {
	degree := Nodes{pass: g.pass, width: 1, value: g.pass.degree}
	if g.loops {
		return degree.Map(graph.OnePlus)
	}
	return degree
}

// Source gives each edge its source's row, with each column as a head.
func (g Layout) Source(x Nodes) Edges {
	return newEdges(g.pass, x.level, x.width, func(level int) []*lazy { return []*lazy{x.at(level).then(g.pass.hop(level).source)} })
}

// Target gives each edge its target's row, with each column as a head.
func (g Layout) Target(x Nodes) Edges {
	return newEdges(g.pass, x.level, x.width, func(level int) []*lazy { return []*lazy{g.pass.hop(level).target(x.at(level))} })
}

// Softmax normalises each head's scores over the edges into each node.
func (g Layout) Softmax(scores Edges) Edges {
	return newEdges(g.pass, scores.level, scores.heads, func(level int) []*lazy {
		h := g.pass.hop(level)
		return []*lazy{product(scores.factors(level)).then(func(e *graph.Node) *graph.Node {
			// The shift comes from present edges alone. An absent one may lie far
			// above it, and is capped so that its weight of 0 still cancels it.
			const absent, ceiling, epsilon = -1e30, 30, 1e-16
			w := h.weights(g.loops)
			present := graph.Add(e, graph.MulScalar(graph.OneMinus(graph.Sign(w)), absent))
			exp := graph.Exp(graph.MinScalar(graph.Sub(e, h.maxAtTarget(graph.StopGradient(present))), ceiling))
			attention := graph.Div(exp, graph.AddScalar(h.sumAtTarget(graph.Mul(exp, w)), epsilon))
			g.pass.attention = append(g.pass.attention, attention)
			return attention
		})}
	})
}

// Sum gives each node the sum of its neighbours' rows of x, each times its
// edge's coefficients. With several heads, a row is cut into that many equal
// parts. Each Sum on the way from input to output makes the model one hop deeper.
func (g Layout) Sum(x Nodes, coefficients ...Edges) Nodes {
	level, heads := x.level, 1
	for _, c := range coefficients {
		level, heads = max(level, c.level), max(heads, c.heads)
	}
	if x.width%heads != 0 {
		panic(fmt.Errorf("gnn: rows of %d numbers cannot be cut into %d heads", x.width, heads))
	}
	var factors []*lazy
	for _, c := range coefficients {
		factors = append(factors, c.factors(level)...)
	}
	sum := Nodes{pass: g.pass, level: level + 1, width: x.width, value: g.pass.hop(level).sum(x.at(level), factors, g.loops)}
	if x.project != nil && heads == 1 {
		sum.project = func(w parameter) Nodes { return g.Sum(x.project(w), coefficients...) }
	}
	return sum
}

// Mean gives each node the mean of its neighbours' rows, or zeros if it has none.
func (g Layout) Mean(x Nodes) Nodes {
	share := g.Degree().Map(func(degree *graph.Node) *graph.Node {
		return graph.Reciprocal(graph.Add(degree, ops.Indicator(graph.IsZero(degree))))
	})
	return g.Sum(x, g.Target(share))
}

// hop is one round of message passing, from the rows of one level to the rows
// of the next. Tensors over edges end in an axis of heads, and have whatever
// leading axes the implementation likes.
type hop interface {
	// keep picks, from one level's rows, those of the next level's nodes.
	keep(rows *graph.Node) *graph.Node
	// source and target give each edge a row of the level that messages leave.
	source(rows *graph.Node) *graph.Node
	target(rows *lazy) *lazy
	// weights is 1 for a link or its soft weight, and 1 or 0 for a self-loop.
	weights(loops bool) *graph.Node
	// maxAtTarget and sumAtTarget reduce over the edges that share a target,
	// and give the result back to each of them.
	maxAtTarget(edges *graph.Node) *graph.Node
	sumAtTarget(edges *graph.Node) *graph.Node
	// sum adds up weight x mask x factors x source row at each target.
	sum(rows *lazy, factors []*lazy, loops bool) *lazy
}
