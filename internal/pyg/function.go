package pyg

import (
	"slices"

	"github.com/gomlx/gomlx/core/graph"
)

// function adds a step that computes f on each row, with the result's shape s.
// f gets each operand that has rows as [rows, its other axes...], each weight in
// its value's shape, and each number as a scalar.
func (t *translator) function(s shape, operands []value, f func([]*graph.Node) *graph.Node) value {
	var op Function
	var inputs []value
	for _, v := range operands {
		switch v.kind {
		case number:
		case weight:
			op.Tensors = append(op.Tensors, v.tensor)
		default:
			inputs = append(inputs, t.withRows(v))
		}
	}
	op.Apply = func(inputs, tensors []*graph.Node) *graph.Node {
		like, count := inputs[0], inputs[0].Shape().Dimensions[0]
		in := make([]*graph.Node, len(operands))
		for i, v := range operands {
			switch v.kind {
			case number:
				in[i] = graph.ConstAs(like, v.number)
			case weight:
				in[i], tensors = graph.Reshape(tensors[0], v.shape...), tensors[1:]
			default:
				in[i], inputs = graph.Reshape(inputs[0], slices.Insert(v.shape.inner(), 0, count)...), inputs[1:]
			}
		}
		return graph.Reshape(f(in), count, s.width())
	}
	return t.emit(op, t.kindOf(inputs), s, inputs...)
}

// kindOf returns whether values that are combined have rows of nodes or of edges.
func (t *translator) kindOf(values []value) kind {
	if len(values) == 0 {
		t.withRows(value{})
	}
	for _, v := range values {
		if t.withRows(v).kind != values[0].kind {
			t.refuseMixing()
		}
	}
	return values[0].kind
}

// mapped applies an element-wise function.
func (t *translator) mapped(x value, f func(*graph.Node) *graph.Node) value {
	return t.function(x.shape, []value{x}, func(in []*graph.Node) *graph.Node { return f(in[0]) })
}

// broadcast returns the shape that torch gives to an element-wise function of
// the operands, and the operands at its rank.
func (t *translator) broadcast(operands ...value) (shape, []value) {
	rank := 0
	for _, v := range operands {
		if v.kind != number && v.kind != weight {
			t.withRows(v)
		}
		rank = max(rank, len(v.shape))
	}
	s, aligned := shape{}.padded(rank), slices.Clone(operands)
	for i, v := range operands {
		aligned[i].shape = v.shape.padded(rank)
		for axis, n := range aligned[i].shape {
			if s[axis] == 1 {
				s[axis] = n
			} else if n != 1 && n != s[axis] {
				t.refuseMixing()
			}
		}
	}
	if len(s.inner()) != rank-1 {
		t.refuseMixing()
	}
	for i, v := range aligned {
		if v.kind == weight { // as a step holds its numbers: the rows' axis first
			aligned[i].shape = slices.Insert(v.shape.without(s.rowAxis()), 0, 1)
		}
	}
	return s, aligned
}

// elementwise applies f to operands that are broadcast against each other.
func (t *translator) elementwise(f func([]*graph.Node) *graph.Node, operands ...value) value {
	s, aligned := t.broadcast(operands...)
	return t.function(s, aligned, f)
}

func (t *translator) binary(f func(a, b *graph.Node) *graph.Node, a, b value) value {
	return t.elementwise(func(in []*graph.Node) *graph.Node { return f(in[0], in[1]) }, a, b)
}

func unary(f func(*graph.Node) *graph.Node) func(*translator) value {
	return func(t *translator) value { return t.mapped(t.rows("input"), f) }
}

func binaryOp(f func(a, b *graph.Node) *graph.Node) func(*translator) value {
	return func(t *translator) value { return t.binary(f, t.value("input"), t.value("other")) }
}
