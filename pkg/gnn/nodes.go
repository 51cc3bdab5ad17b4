package gnn

import (
	"fmt"
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/ops"
)

// Nodes holds a row of numbers for each node. Its methods treat each row on
// its own, since a layout may repeat, reorder or leave out nodes.
type Nodes struct {
	pass  *engine.Pass
	level int // how many hops the values have travelled
	width int
	value *engine.Lazy

	// project is set while the values are linear in the input features. It
	// applies a weight matrix to those instead, which keeps them sparse.
	project func(w engine.Parameter) Nodes
	// drop is set on the input features, whose dropout keeps them sparse too.
	drop func(rate float64) Nodes
	// stored is set on input features that are sparse.
	stored func() (engine.Entries, *engine.Lazy)

	// At most one of these is set, to the step that made the values.
	columnwise *columnwise
	linear     *linearMap
}

// inputNodes wraps the input features, or a matrix like them at a later level.
func inputNodes(p *engine.Pass, level int, features engine.Input) Nodes {
	x := Nodes{pass: p, level: level, width: features.Width, value: features.Dense}
	x.projectBy(func(w engine.Parameter) Nodes {
		return Nodes{pass: p, level: level, width: ops.Dim(w.Node, 0), value: features.Project(w)}
	})
	x.drop = func(rate float64) Nodes { return inputNodes(p, level, features.Drop(rate)) }
	if level == 0 {
		x.stored = features.Stored
	}
	return x
}

// projectBy sets x.project. It remembers each weight's result: a recurrence such as
// Chebyshev's would otherwise project its early terms exponentially often.
func (x *Nodes) projectBy(project func(w engine.Parameter) Nodes) {
	known := map[string]Nodes{}
	x.project = func(w engine.Parameter) Nodes {
		if _, found := known[w.Name]; !found {
			known[w.Name] = project(w)
		}
		return known[w.Name]
	}
}

// Width returns the length of a row.
func (x Nodes) Width() int { return x.width }

// Map applies an element-wise function, such as an activation.
func (x Nodes) Map(f func(*graph.Node) *graph.Node) Nodes { return x.Transform(x.width, f) }

// Transform applies f, which takes [rows, x.Width()] to [rows, width] and must
// not mix rows.
func (x Nodes) Transform(width int, f func(*graph.Node) *graph.Node) Nodes {
	return Nodes{pass: x.pass, level: x.level, width: width, value: x.value.ByRow(toWidth(width, "nodes", f))}
}

// toWidth makes f panic unless it gives each row that many numbers.
func toWidth(width int, rows string, f func(*graph.Node) *graph.Node) func(*graph.Node) *graph.Node {
	return func(in *graph.Node) *graph.Node {
		out := f(in)
		if want := []int{ops.Dim(in, 0), width}; !slices.Equal(out.Shape().Dimensions, want) {
			panic(fmt.Errorf("gnn: a function on %s returned shape %v, not %v", rows, out.Shape().Dimensions, want))
		}
		return out
	}
}

// Add returns x + y. A width of 1 is broadcast.
func (x Nodes) Add(y Nodes) Nodes {
	sum := x.with(y, max(x.width, y.width), graph.Add)
	if x.project != nil && y.project != nil && x.width == y.width {
		sum.projectBy(func(w engine.Parameter) Nodes { return x.project(w).Add(y.project(w)) })
	}
	return sum
}

// Mul returns the element-wise product. A width of 1 is broadcast.
func (x Nodes) Mul(y Nodes) Nodes {
	if x.width < y.width {
		return y.Mul(x)
	}
	product := x.with(y, x.width, graph.Mul)
	if x.project != nil && y.width == 1 {
		product.projectBy(func(w engine.Parameter) Nodes { return x.project(w).Mul(y) })
	}
	return product
}

// Scale multiplies by a tensor of one element, such as a learned weight.
func (x Nodes) Scale(factor *graph.Node) Nodes {
	scaled := x.Map(func(in *graph.Node) *graph.Node { return graph.Mul(in, graph.Reshape(factor)) })
	if x.project != nil {
		scaled.projectBy(func(w engine.Parameter) Nodes { return x.project(w).Scale(factor) })
	}
	return scaled
}

// Times multiplies by a fixed number.
func (x Nodes) Times(factor float64) Nodes {
	return x.Scale(graph.Const(x.pass.Trace.Graph, float32(factor)))
}

// Concat returns each row of x followed by that of y.
func (x Nodes) Concat(y Nodes) Nodes { return x.with(y, x.width+y.width, sideBySide) }

func sideBySide(a, b *graph.Node) *graph.Node { return graph.Concatenate([]*graph.Node{a, b}, 1) }

// Dropout zeroes that share of the values in training, and scales up the rest.
func (x Nodes) Dropout(rate float64) Nodes {
	switch {
	case !x.pass.Drops(rate):
		return x
	case x.drop != nil:
		return x.drop(rate)
	}
	return x.Map(x.pass.Dropout(rate))
}

func (x Nodes) with(y Nodes, width int, f func(a, b *graph.Node) *graph.Node) Nodes {
	level := max(x.level, y.level)
	value := x.at(level).With(y.at(level), func(a, b *graph.Node) *graph.Node {
		// A layout that runs many edits at once copies only the values that they change.
		rows := max(ops.Dim(a, 0), ops.Dim(b, 0))
		return f(ops.Copies(a, rows), ops.Copies(b, rows))
	})
	return Nodes{pass: x.pass, level: level, width: width, value: value}
}

// at returns the values of the rows that are still needed after level hops.
func (x Nodes) at(level int) *engine.Lazy {
	value := x.value
	for l := x.level; l < level; l++ {
		value = value.Pick(x.pass.Hop(l).Keep)
	}
	return value
}
