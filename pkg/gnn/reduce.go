package gnn

import (
	"fmt"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/ops"
)

// Reduction is a way to combine the edges into a node, column by column. Each
// gives zeros to a node without edges.
type Reduction string

// The reductions, which have the names of PyG's aggr.
const (
	Sum  Reduction = "sum"
	Mean Reduction = "mean"
	Max  Reduction = "max"
)

// Sum gives each node the sum of its neighbours' rows of x, each times its
// edge's coefficients. With several heads, a row is cut into that many equal
// parts. Each Sum, Mean or Reduce on the way from input to output makes the model
// one hop deeper.
func (g Layout) Sum(x Nodes, coefficients ...Edges) Nodes {
	level, heads := 0, 1
	for _, c := range coefficients {
		level, heads = max(level, c.level), max(heads, c.width)
	}
	// Coefficients from later levels, as in attention, mostly need x itself.
	if heads == 1 && level == 0 && x.cheaperAfterSum() {
		return g.Sum(x.linear.of, coefficients...).times(x.linear.w)
	}
	if level = max(level, x.level); x.width%heads != 0 {
		panic(fmt.Errorf("gnn: rows of %d numbers cannot be cut into %d heads", x.width, heads))
	}
	var factors []*engine.Lazy
	for _, c := range coefficients {
		factors = append(factors, c.factors(level)...)
	}
	sum := Nodes{pass: g.pass, level: level + 1, width: x.width, value: g.pass.Hop(level).Sum(x.at(level), factors, g.loops)}
	if x.project != nil && heads == 1 {
		sum.projectBy(func(w engine.Parameter) Nodes { return g.Sum(x.project(w), coefficients...) })
	}
	return sum
}

// Mean is Sum divided by each node's Degree.
func (g Layout) Mean(x Nodes, coefficients ...Edges) Nodes {
	return g.Sum(x, append([]Edges{g.inverseDegree()}, coefficients...)...)
}

func (g Layout) inverseDegree() Edges {
	return g.Target(g.Degree().Map(func(degree *graph.Node) *graph.Node { return graph.Reciprocal(nonZero(degree)) }))
}

// Max gives each node the largest of its neighbours' rows of x, column by column.
func (g Layout) Max(x Nodes) Nodes {
	if x.stored != nil {
		entries, values := x.stored()
		if h, accepted := g.pass.ListHop(0, x.width).ByEntry(entries, x.width, g.loops); accepted {
			largest := Layout{pass: g.pass}.sumOfLargest(h, values.Then(h.Source))
			return inputNodes(g.pass, 1, g.pass.SparseMatrix(h.Cells, h.Rows, x.width, largest))
		}
	}
	return g.Reduce(g.Source(x), Max)
}

// Reduce combines the messages on the edges into each node. Where a message is
// only its source's row, Sum, Mean and Max are faster.
func (g Layout) Reduce(messages Edges, how Reduction) Nodes {
	level := messages.level
	h := g.pass.ListHop(level, messages.width)
	result, terms := Nodes{pass: g.pass, level: level + 1, width: messages.width}, messages.at(level)
	switch how {
	case Sum:
		result.value = h.SumEdges(terms, g.loops)
	case Mean:
		result.value = h.SumEdges(terms.With(g.inverseDegree().at(level), graph.Mul), g.loops)
	case Max:
		result.value = g.sumOfLargest(h, terms)
	default:
		panic(unknownReduction(how))
	}
	return result
}

func (g Layout) sumOfLargest(h engine.ListHop, messages *engine.Lazy) *engine.Lazy {
	return h.SumEdges(messages.With(h.Masked(messages).Then(g.shareOfMax(h)), graph.Mul), g.loops)
}

// Among combines the values on the edges into each node, and gives the result back
// to each of those edges. It passes no message, so no mask acts on it.
func (g Layout) Among(values Edges, how Reduction) Edges {
	return edgesOf(g.pass, values.level, values.width, func(level int) *engine.Lazy {
		h := g.pass.ListHop(level, values.width)
		return values.at(level).Then(func(x *graph.Node) *graph.Node {
			strengths := h.Strengths(g.loops)
			switch counted := graph.Mul(x, strengths); how {
			case Sum:
				return h.SumAtTarget(counted)
			case Mean:
				return graph.Div(h.SumAtTarget(counted), nonZero(h.SumAtTarget(strengths)))
			case Max:
				return h.SumAtTarget(graph.Mul(counted, g.shareOfMax(h)(x)))
			}
			panic(unknownReduction(how))
		})
	})
}

// shareOfMax returns the function from values [edges, width] to the coefficients
// that make their sum a maximum: 1/k for the k that tie for it, as in PyTorch's
// gradient, and 0 for smaller ones. Written as a sum, a maximum fits every layout,
// and the slope of a missing edge is what inserting it would add.
func (g Layout) shareOfMax(h engine.Hop) func(values *graph.Node) *graph.Node {
	return func(values *graph.Node) *graph.Node {
		strengths := h.Strengths(g.loops)
		wins := graph.StopGradient(ops.AtLeast(values, largestPresent(h, values, strengths)))
		return graph.Div(wins, nonZero(h.SumAtTarget(graph.Mul(wins, strengths))))
	}
}

func unknownReduction(how Reduction) error {
	return fmt.Errorf("gnn: unknown reduction %q: use %s, %s or %s", how, Sum, Mean, Max)
}
