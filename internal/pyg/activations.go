package pyg

import (
	"math"

	"github.com/gomlx/gomlx/core/graph"
)

func (t *translator) activation() value { return t.named(plainName(t.step.Op)) }

func (t *translator) named(activation string) value {
	x := t.rows("input")
	return t.emit(Activation{activation}, x.kind, x.shape, x)
}

func (t *translator) leakyReLU() value {
	x := t.rows("input")
	return t.emit(Leaky{t.float("negative_slope", 0.01)}, x.kind, x.shape, x)
}

// prelu is relu(x) + slope (x - relu(x)), with one slope or one for each channel.
func (t *translator) prelu() value {
	x, slopes := t.rows("input"), t.value("weight")
	if len(x.shape) > 2 && slopes.shape.width() > 1 {
		t.refuse("is supported only on a matrix")
	}
	return t.elementwise(func(in []*graph.Node) *graph.Node {
		return graph.Add(in[1], graph.Mul(in[2], graph.Sub(in[0], in[1])))
	}, x, t.named("relu"), slopes)
}

// elu translates a family: scale x for x > 0, and else scale alpha (exp(x / stretch) - 1).
func (t *translator) elu() value {
	scale, alpha, stretch := 1.0, t.float("alpha", 1), 1.0
	switch plainName(t.step.Op) {
	case "celu":
		stretch = alpha
	case "selu":
		scale, alpha = 1.0507009873554805, 1.6732632423543772
	}
	if alpha == 1 {
		return t.named("elu")
	}
	return t.elementwise(func(in []*graph.Node) *graph.Node {
		x, positive := in[0], in[1]
		negative := graph.MinusOne(graph.Exp(graph.DivScalar(graph.Sub(x, positive), stretch)))
		return graph.MulScalar(graph.Add(positive, graph.MulScalar(negative, alpha)), scale)
	}, t.rows("input"), t.named("relu"))
}

func (t *translator) gelu() value {
	if t.text("approximate") != "tanh" {
		return t.named("gelu")
	}
	// x/2 (1 + tanh(sqrt(2/pi) (x + 0.044715 x³)))
	return t.mapped(t.rows("input"), func(x *graph.Node) *graph.Node {
		cubic := graph.Add(x, graph.MulScalar(graph.Mul(x, graph.Square(x)), 0.044715))
		return graph.Mul(graph.MulScalar(x, 0.5), graph.OnePlus(graph.Tanh(graph.MulScalar(cubic, math.Sqrt(2/math.Pi)))))
	})
}

// softplus ignores torch's threshold, which is there to avoid an overflow.
func (t *translator) softplus() value {
	beta := t.float("beta", 1)
	return t.mapped(t.rows("input"), func(x *graph.Node) *graph.Node {
		return graph.DivScalar(softplus(graph.MulScalar(x, beta)), beta)
	})
}

// softplus is log(1 + exp(x)), as m + log(exp(-m) + exp(x - m)) with m = max(x, 0).
func softplus(x *graph.Node) *graph.Node {
	m := graph.StopGradient(graph.MaxScalar(x, 0))
	return graph.Add(m, graph.Log(graph.Add(graph.Exp(graph.Neg(m)), graph.Exp(graph.Sub(x, m)))))
}

func (t *translator) hardtanh() value {
	low, high := t.float("min_val", -1), t.float("max_val", 1)
	return t.mapped(t.rows("input"), func(x *graph.Node) *graph.Node { return graph.ClipScalar(x, low, high) })
}

func relu6(x *graph.Node) *graph.Node       { return graph.ClipScalar(x, 0, 6) }
func hardSigmoid(x *graph.Node) *graph.Node { return graph.DivScalar(relu6(graph.AddScalar(x, 3)), 6) }
func hardSwish(x *graph.Node) *graph.Node   { return graph.Mul(x, hardSigmoid(x)) }
func mish(x *graph.Node) *graph.Node        { return graph.Mul(x, graph.Tanh(softplus(x))) }
func softSign(x *graph.Node) *graph.Node    { return graph.Div(x, graph.OnePlus(graph.Abs(x))) }
func logSigmoid(x *graph.Node) *graph.Node  { return graph.Neg(softplus(graph.Neg(x))) }

// glu is one half of an axis times the sigmoid of the other.
func (t *translator) glu() value {
	x := t.rows("input")
	axis := t.axis(x.shape, t.int("dim", -1))
	half := x.shape[axis] / 2
	return t.mul(t.take(x, axis, []span{{0, half}}), t.mapped(t.take(x, axis, []span{{half, 2 * half}}), graph.Sigmoid))
}

// rrelu has the mean of its random slopes in eval mode.
func (t *translator) rrelu() value {
	x := t.rows("input")
	return t.emit(Leaky{(t.float("lower", 1.0/8) + t.float("upper", 1.0/3)) / 2}, x.kind, x.shape, x)
}
