package pyg

import (
	"math"
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/ops"
)

// sum translates a x input + b x alpha x other.
func sum(a, b float64) func(*translator) value {
	return func(t *translator) value {
		return t.add(t.scaled(t.value("input"), a), t.scaled(t.value("other"), b*t.float("alpha", 1)))
	}
}

// scaled multiplies any value by a number.
func (t *translator) scaled(v value, factor float64) value {
	switch {
	case factor == 1:
		return v
	case v.kind == number:
		return numberOf(factor * v.number)
	case v.kind == weight:
		return t.derived(v, factor)
	}
	return t.emit(Scale{Factor: factor}, t.withRows(v).kind, v.shape, v)
}

// add and mul use the steps Add, Mul and Scale where they can, since a later
// linear map moves ahead of those, and a sum of messages is faster for them.
func (t *translator) add(a, b value) value {
	s, aligned := t.broadcast(a, b)
	if a.kind == number {
		a, b = b, a
	}
	switch {
	case b.kind == number && b.number == 0: // Python's sum starts so
		return a
	case a.kind == b.kind && slices.Equal(aligned[0].shape, aligned[1].shape):
		return t.emit(Add{}, a.kind, s, a, b)
	}
	return t.binary(graph.Add, a, b)
}

func (t *translator) mul(a, b value) value {
	s, aligned := t.broadcast(a, b)
	wide, narrow := aligned[0], aligned[1]
	if !wide.hasRows() || narrow.hasRows() && narrow.shape.width() > wide.shape.width() {
		wide, narrow = narrow, wide
	}
	switch {
	case narrow.kind == number:
		return t.scaled(wide, narrow.number)
	case narrow.kind == weight && narrow.shape.width() == 1:
		return t.emit(Scale{1, &narrow.tensor}, wide.kind, s, wide)
	case narrow.kind == wide.kind && slices.Equal(wide.shape, s) && spreadsOver(narrow, s):
		return t.emit(Mul{}, wide.kind, s, wide, narrow)
	}
	return t.binary(graph.Mul, a, b)
}

// spreadsOver reports whether a Mul can take v as the second of its inputs.
func spreadsOver(v value, s shape) bool {
	own := v.shape.inner()
	for len(own) > 0 && own[len(own)-1] == 1 {
		own = own[:len(own)-1]
	}
	isHeads := v.kind == onEdges && slices.Equal(own, s.inner()[:len(own)])
	return isHeads || len(own) == 0 || slices.Equal(v.shape, s)
}

func (t *translator) product() value { return t.mul(t.value("input"), t.value("other")) }

func quotient(dividend, divisor string) func(*translator) value {
	return func(t *translator) value {
		a, b := t.value(dividend), t.value(divisor)
		switch {
		case b.kind == number:
			return t.mul(a, numberOf(1/b.number))
		case b.hasRows() && (b.shape.width() == 1 || a.kind == number):
			return t.mul(a, t.power(b, -1))
		}
		return t.binary(graph.Div, a, b)
	}
}

func (t *translator) pow() value { return t.power(t.rows("input"), t.float("exponent", 1)) }

func (t *translator) negate() value { return t.scaled(t.rows("input"), -1) }

// lerp translates input + weight (end - input).
func (t *translator) lerp() value {
	start := t.value("input")
	return t.add(start, t.mul(t.add(t.value("end"), t.scaled(start, -1)), t.value("weight")))
}

func power(exponent float64) func(*translator) value {
	return func(t *translator) value { return t.power(t.rows("input"), exponent) }
}

// power has no gradient at 0 where the true one is infinite, so that a model may
// raise a degree of 0 to a negative power and then replace the infinity.
func (t *translator) power(x value, exponent float64) value {
	return t.mapped(x, func(x *graph.Node) *graph.Node {
		switch {
		case exponent == 2:
			return graph.Square(x)
		case exponent >= 1:
			return graph.Pow(x, graph.ConstAs(x, exponent))
		}
		zero := graph.IsZero(x)
		powers := graph.Pow(graph.Add(x, ops.Indicator(zero)), graph.ConstAs(x, exponent))
		return graph.Where(zero, graph.ConstAs(x, math.Pow(0, exponent)), powers)
	})
}

func (t *translator) clamp() value {
	x := t.rows("input")
	if t.has("min") {
		x = t.binary(graph.Max, x, t.value("min"))
	}
	if t.has("max") {
		x = t.binary(graph.Min, x, t.value("max"))
	}
	return x
}

// comparison gives 1 for true and 0 for false.
func comparison(holds func(a, b *graph.Node) *graph.Node) func(*translator) value {
	return binaryOp(func(a, b *graph.Node) *graph.Node { return ops.Indicator(holds(a, b)) })
}

func isInfinite(x *graph.Node) *graph.Node {
	return ops.Indicator(graph.GreaterThan(graph.Abs(x), graph.ConstAs(x, math.MaxFloat32)))
}

// choice takes the names of where's three arguments.
func choice(condition, then, otherwise string) func(*translator) value {
	return func(t *translator) value { return t.choose(t.value(condition), t.value(then), t.value(otherwise)) }
}

func (t *translator) choose(condition, then, otherwise value) value {
	s, operands := t.broadcast(condition, then, otherwise)
	withRows := slices.IndexFunc(operands, value.hasRows)
	return t.function(s, operands, func(in []*graph.Node) *graph.Node {
		dims := slices.Insert(s.inner(), 0, ops.Dim(in[withRows], 0))
		whole := func(x *graph.Node) *graph.Node { return graph.BroadcastToDims(x, dims...) }
		return graph.Where(graph.IsZero(whole(in[0])), whole(in[2]), whole(in[1]))
	})
}

// assign translates x[mask] = number.
func (t *translator) assign() value {
	if x := t.rows("input"); isTensor(t.params["mask"]) {
		mask, fill := t.value("mask"), t.value("value")
		if mask.isBool && slices.Equal(mask.shape, x.shape) && len(fill.shape) == 0 {
			return t.choose(mask, fill, x)
		}
	}
	t.refuse("writes to a part of a tensor, which is supported only as x[mask] = number: build a new one with cat")
	return value{}
}

// convert translates what copies a tensor, or changes its type or its device.
func (t *translator) convert() value {
	x := t.value("input")
	switch {
	case !x.hasRows() || t.step.Type == "":
		return x
	case t.step.Type == "bool":
		return t.mapped(x, func(x *graph.Node) *graph.Node { return graph.Abs(graph.Sign(x)) })
	}
	return t.mapped(x, func(x *graph.Node) *graph.Node {
		return graph.StopGradient(graph.Mul(graph.Sign(x), graph.Floor(graph.Abs(x))))
	})
}
