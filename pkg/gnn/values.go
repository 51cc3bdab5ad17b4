package gnn

import (
	"fmt"
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/ops"
)

// Nodes holds a row of numbers for each node. Its methods treat each row on
// its own, since a layout may repeat, reorder or leave out nodes.
type Nodes struct {
	pass  *pass
	level int // how many hops the values have travelled
	width int
	value *lazy

	// project is set while the values are linear in the input features. It
	// applies a weight matrix to those instead, which keeps them sparse.
	project func(w parameter) Nodes
	// drop is set on the input features, whose dropout keeps them sparse too.
	drop func(rate float64) Nodes
}

// Width returns the length of a row.
func (x Nodes) Width() int { return x.width }

// Map applies an element-wise function, such as an activation.
func (x Nodes) Map(f func(*graph.Node) *graph.Node) Nodes { return x.Transform(x.width, f) }

// Transform applies f, which takes [rows, x.Width()] to [rows, width] and must
// not mix rows.
func (x Nodes) Transform(width int, f func(*graph.Node) *graph.Node) Nodes {
	return Nodes{pass: x.pass, level: x.level, width: width, value: x.value.byRow(func(in *graph.Node) *graph.Node {
		out := f(in)
		if want := []int{ops.Dim(in, 0), width}; !slices.Equal(out.Shape().Dimensions, want) {
			panic(fmt.Errorf("gnn: a function on nodes returned shape %v, not %v", out.Shape().Dimensions, want))
		}
		return out
	})}
}

// Add returns x + y. A width of 1 is broadcast.
func (x Nodes) Add(y Nodes) Nodes {
	sum := x.with(y, max(x.width, y.width), graph.Add)
	if x.project != nil && y.project != nil && x.width == y.width {
		sum.project = func(w parameter) Nodes { return x.project(w).Add(y.project(w)) }
	}
	return sum
}

// Mul returns the element-wise product. A width of 1 is broadcast.
func (x Nodes) Mul(y Nodes) Nodes {
	product := x.with(y, max(x.width, y.width), graph.Mul)
	if x.project != nil && y.width == 1 {
		product.project = func(w parameter) Nodes { return x.project(w).Mul(y) }
	}
	return product
}

// Scale multiplies by a tensor of one element, such as a learned weight.
func (x Nodes) Scale(factor *graph.Node) Nodes {
	scaled := x.Map(func(in *graph.Node) *graph.Node { return graph.Mul(in, graph.Reshape(factor)) })
	if x.project != nil {
		scaled.project = func(w parameter) Nodes { return x.project(w).Scale(factor) }
	}
	return scaled
}

// Concat returns each row of x followed by that of y.
func (x Nodes) Concat(y Nodes) Nodes {
	return x.with(y, x.width+y.width, func(a, b *graph.Node) *graph.Node {
		return graph.Concatenate([]*graph.Node{a, b}, 1)
	})
}

// Dropout zeroes that share of the values in training, and scales up the rest.
func (x Nodes) Dropout(rate float64) Nodes {
	switch {
	case !x.pass.drops(rate):
		return x
	case x.drop != nil:
		return x.drop(rate)
	}
	return x.Map(x.pass.dropout(rate))
}

func (x Nodes) with(y Nodes, width int, f func(a, b *graph.Node) *graph.Node) Nodes {
	level := max(x.level, y.level)
	return Nodes{pass: x.pass, level: level, width: width, value: x.at(level).with(y.at(level), f)}
}

// at returns the values of the rows that are still needed after level hops.
func (x Nodes) at(level int) *lazy {
	value := x.value
	for l := x.level; l < level; l++ {
		value = value.picked(x.pass.hop(l).keep)
	}
	return value
}

// Edges holds a number for each edge and attention head. Its methods are
// element-wise, since the arrangement of the edges belongs to the layout.
type Edges struct {
	pass  *pass
	level int
	heads int
	// factors returns tensors whose product is the value, for one hop's edges.
	// A dense layout never multiplies out a factor that depends on one end only.
	factors func(level int) []*lazy
}

// newEdges remembers each hop's factors, so that two uses share one dropout.
func newEdges(p *pass, level, heads int, factors func(level int) []*lazy) Edges {
	known := map[int][]*lazy{}
	return Edges{p, level, heads, func(level int) []*lazy {
		if known[level] == nil {
			known[level] = factors(level)
		}
		return known[level]
	}}
}

// Map applies an element-wise function.
func (e Edges) Map(f func(*graph.Node) *graph.Node) Edges {
	return newEdges(e.pass, e.level, e.heads, func(level int) []*lazy {
		return []*lazy{product(e.factors(level)).then(f)}
	})
}

// Add returns e + f. A single head is broadcast.
func (e Edges) Add(f Edges) Edges {
	return newEdges(e.pass, max(e.level, f.level), max(e.heads, f.heads), func(level int) []*lazy {
		return []*lazy{product(e.factors(level)).with(product(f.factors(level)), graph.Add)}
	})
}

// Mul returns the element-wise product. A single head is broadcast.
func (e Edges) Mul(f Edges) Edges {
	return newEdges(e.pass, max(e.level, f.level), max(e.heads, f.heads), func(level int) []*lazy {
		return slices.Concat(e.factors(level), f.factors(level))
	})
}

// Dropout zeroes that share of the values in training, and scales up the rest.
func (e Edges) Dropout(rate float64) Edges {
	if !e.pass.drops(rate) {
		return e
	}
	return e.Map(e.pass.dropout(rate))
}
