package gnn

import (
	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/engine"
)

// Nodes remember the last affine step that made them, so that it can be merged
// with the next or put off. An explainer repeats those steps on every row of every
// receptive field, hundreds of times.

// columnwise is the step scale x + shift. Either is [1, width], or nil for no change.
type columnwise struct {
	of           Nodes
	scale, shift *graph.Node
}

func (c columnwise) apply(rows *graph.Node) *graph.Node {
	if c.scale != nil {
		rows = graph.Mul(rows, c.scale)
	}
	if c.shift != nil {
		rows = graph.Add(rows, c.shift)
	}
	return rows
}

// byColumn returns scale x + shift, where either is [x.Width()] or nil. A run of
// such steps on nodes, as in a bias and then a batch norm, costs as much as one.
func byColumn[R Rows[R]](x R, scale, shift *graph.Node) R {
	step := columnwise{scale: asRow(scale), shift: asRow(shift)}
	nodes, isNodes := any(x).(Nodes)
	if !isNodes {
		return x.Transform(x.Width(), step.apply)
	}
	if step.of = nodes; nodes.columnwise != nil {
		step = nodes.columnwise.then(step)
	}
	result := step.of.Map(step.apply)
	result.columnwise = &step
	return any(result).(R)
}

// then returns the one step that does c and then next.
func (c columnwise) then(next columnwise) columnwise {
	if c.shift == nil {
		c.shift = next.shift
	} else {
		c.shift = next.apply(c.shift)
	}
	if c.scale == nil {
		c.scale = next.scale
	} else {
		c.scale = columnwise{scale: next.scale}.apply(c.scale)
	}
	return c
}

func asRow(vector *graph.Node) *graph.Node {
	if vector == nil {
		return nil
	}
	return graph.InsertAxes(vector, 0)
}

// linearMap is the step x Wᵀ.
type linearMap struct {
	of Nodes
	w  engine.Parameter
}

// times returns x Wᵀ, for w of shape [width, x.Width()].
func (x Nodes) times(w engine.Parameter) Nodes {
	if x.project != nil {
		return x.project(w)
	}
	result := x.Transform(w.Node.Shape().Dim(0), w.Times)
	result.linear = &linearMap{x, w}
	return result
}

// cheaperAfterSum reports whether x is a linear map that is better applied to the
// next hop's sums. Those are far fewer where the hop narrows a receptive field, but
// the rows that are then summed must not be much longer.
func (x Nodes) cheaperAfterSum() bool {
	return x.linear != nil && x.level > 0 && x.linear.of.width <= 2*x.width && x.pass.Hop(x.level).Narrows()
}
