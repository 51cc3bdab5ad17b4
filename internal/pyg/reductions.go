package pyg

import (
	"slices"

	"github.com/gomlx/gomlx/core/graph"
)

type reducer = func(x *graph.Node, axes ...int) *graph.Node

// reducing translates a reduction along axes other than that of the rows.
func reducing(f reducer) func(*translator) value {
	return func(t *translator) value {
		x := t.rows("input")
		var axes, held []int
		for _, dim := range t.list("dim") {
			axes = append(axes, t.axis(x.shape, t.asInt(dim)))
		}
		if axes == nil {
			t.refuseMixing()
		}
		var s shape
		for axis, n := range x.shape {
			if !slices.Contains(axes, axis) {
				s = append(s, n)
				continue
			}
			if held = append(held, x.shape.held(axis)); t.flag("keepdim") {
				s = append(s, 1)
			}
		}
		return t.function(s, []value{x}, func(in []*graph.Node) *graph.Node { return f(in[0], held...) })
	}
}

// extreme translates max or min, of one tensor along an axis or of two tensors.
func extreme(along reducer, ofTwo func(a, b *graph.Node) *graph.Node) func(*translator) value {
	return func(t *translator) value {
		if _, isTensor := t.params["dim"].(map[string]any); isTensor {
			return t.binary(ofTwo, t.value("input"), t.value("dim"))
		}
		if t.step.Part > 0 {
			t.refuse("gives indices, which have no gradient: return the classes' scores")
		}
		return reducing(along)(t)
	}
}

// length returns the norm that the argument p or ord names, as a reducer that gives at least floor.
func (t *translator) length(floor float64) reducer {
	p := t.float("ord", 2)
	if t.text("p") != "fro" {
		p = t.float("p", p)
	}
	if p != 1 && p != 2 {
		t.refuse("is supported with p of 1 or 2, not %v", p)
	}
	return func(x *graph.Node, axes ...int) *graph.Node {
		if p == 1 {
			return graph.MaxScalar(graph.ReduceSum(graph.Abs(x), axes...), floor)
		}
		return graph.Sqrt(graph.MaxScalar(graph.ReduceSum(graph.Square(x), axes...), floor*floor))
	}
}

// norm has a floor so that its gradient at 0 is 0, as torch's is.
func (t *translator) norm() value { return reducing(t.length(1e-15))(t) }

func (t *translator) normalize() value {
	x := t.rows("input")
	axis, length := x.shape.held(t.axis(x.shape, t.int("dim", 1))), t.length(t.float("eps", 1e-12))
	return t.mapped(x, func(x *graph.Node) *graph.Node { return graph.Div(x, graph.ExpandAxes(length(x, axis), axis)) })
}

// spread translates var, or with a root std.
func spread(root bool) func(*translator) value {
	return func(t *translator) value {
		correction := t.float("correction", t.float("unbiased", 1))
		variance := reducing(func(x *graph.Node, axes ...int) *graph.Node {
			squares := graph.ReduceSum(graph.Square(graph.Sub(x, graph.ReduceAndKeep(x, graph.ReduceMean, axes...))), axes...)
			return graph.DivScalar(squares, float64(x.Shape().Size()/squares.Shape().Size())-correction)
		})(t)
		if root {
			return t.power(variance, 0.5)
		}
		return variance
	}
}

func reduceLogSumExp(x *graph.Node, axes ...int) *graph.Node {
	largest := graph.StopGradient(graph.ReduceAndKeep(x, graph.ReduceMax, axes...))
	return graph.Add(graph.Log(graph.ReduceSum(graph.Exp(graph.Sub(x, largest)), axes...)), graph.Squeeze(largest, axes...))
}
