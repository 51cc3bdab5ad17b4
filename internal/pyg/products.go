package pyg

import (
	"slices"

	"github.com/gomlx/gomlx/core/graph"
)

func (t *translator) linear() value {
	return t.affine(t.rows("input"), t.value("weight"), t.value("bias"))
}

// affine returns x wᵀ, plus any bias.
func (t *translator) affine(x, w, bias value) value {
	if t.matrix(w); !x.shape.isMatrix() {
		y := t.contract(x, w, "ni,oi->no", w.shape[0])
		if bias.kind == none {
			return y
		}
		return t.add(y, bias)
	}
	scope := t.scopeOf(map[string]value{"weight": w, "bias": bias})
	return t.emit(Linear{scope, bias.kind != none}, x.kind, shape{rows, w.shape[0]}, x)
}

func (t *translator) matmul() value { return t.times(t.rows("input"), t.value("other")) }

// times returns x w.
func (t *translator) times(x, w value) value {
	switch {
	case w.hasRows():
		return t.timesRowByRow(x, w)
	case w.kind == weight && len(w.shape) == 3 && len(x.shape) == 3 && x.shape[1] == rows:
		return t.timesStack(x, w)
	case w.kind == weight && len(w.shape) == 1:
		y := t.contract(x, w.reshaped(shape{w.shape[0], 1}), "ni,io->no", 1)
		return y.reshaped(y.shape.without(len(y.shape) - 1))
	}
	if t.matrix(w); !x.shape.isMatrix() || !w.tensor.Learned {
		return t.contract(x, w, "ni,io->no", w.shape[1])
	}
	return t.emit(Linear{Scope: t.transposed(w, w.shape[0])}, x.kind, shape{rows, w.shape[1]}, x)
}

// timesRowByRow multiplies a matrix of each node or edge by another: [rows, i, k] x [rows, k, j].
func (t *translator) timesRowByRow(a, b value) value {
	if len(a.shape) != 3 || len(b.shape) != 3 || a.shape[0] != rows || b.shape[0] != rows {
		t.refuseMixing()
	}
	terms := t.mul(a.reshaped(append(slices.Clone(a.shape), 1)), b.reshaped(slices.Insert(slices.Clone(b.shape), 1, 1)))
	return t.function(terms.shape.without(2), []value{terms}, func(in []*graph.Node) *graph.Node {
		return graph.ReduceSum(in[0], 2)
	})
}

// timesStack multiplies [1 or stacks, rows, inputs] by [stacks, inputs, outputs], as ARMAConv does.
func (t *translator) timesStack(x, w value) value {
	return t.function(shape{w.shape[0], rows, w.shape[2]}, []value{x, w}, func(in []*graph.Node) *graph.Node {
		products := make([]*graph.Node, w.shape[0])
		for i := range products {
			own := graph.SliceAxis(in[0], 1, graph.AxisElem(min(i, x.shape[0]-1)))
			matrix := graph.SliceAxis(in[1], 0, graph.AxisElem(i))
			products[i] = graph.Einsum("ni,io->no", graph.Squeeze(own, 1), graph.Squeeze(matrix, 0))
		}
		return graph.Concatenate(products, 1)
	})
}

// addmm translates beta input + alpha mat1 mat2.
func (t *translator) addmm() value {
	product := t.times(t.rows("mat1"), t.value("mat2"))
	return t.add(t.scaled(t.value("input"), t.float("beta", 1)), t.scaled(product, t.float("alpha", 1)))
}

// contract multiplies the last axis of x by a matrix, as the equation says.
func (t *translator) contract(x, w value, equation string, width int) value {
	last := t.axis(x.shape, -1)
	return t.function(x.shape.with(last, width), []value{x, w}, func(in []*graph.Node) *graph.Node {
		return graph.Einsum(equation, graph.Reshape(in[0], -1, x.shape[last]), in[1])
	})
}

func (t *translator) matrix(w value) value {
	if w.kind != weight || len(w.shape) != 2 {
		t.refuse("is supported only with a matrix of weights")
	}
	return w
}
