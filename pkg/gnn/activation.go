package gnn

import (
	"fmt"
	"math"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/ops"
)

// Activation names the function between layers.
type Activation string

// The activations. Their slopes at 0 are PyTorch's on every backend, which
// decides whether an explainer sees an edge behind a dead unit.
const (
	ReLU      Activation = "relu"
	ELU       Activation = "elu"
	Tanh      Activation = "tanh"
	LeakyReLU Activation = "leaky_relu" // with PyTorch's default slope, 0.01
	GELU      Activation = "gelu"
	SiLU      Activation = "silu"
	Identity  Activation = "none"
)

// Apply computes the activation of each element.
func (a Activation) Apply(x *graph.Node) *graph.Node {
	switch a {
	case ReLU:
		return graph.Mul(x, graph.StopGradient(positivePart(graph.Sign(x))))
	case ELU:
		var slope *graph.Node
		return ops.WithGradient(x,
			func(x *graph.Node) *graph.Node {
				slope = graph.Exp(graph.MinScalar(x, 0))
				return graph.Max(x, graph.MinusOne(slope))
			},
			func(gradient *graph.Node) *graph.Node { return graph.Mul(gradient, slope) })
	case Tanh:
		return graph.Tanh(x)
	case LeakyReLU:
		return Leaky(0.01)(x)
	case GELU:
		return graph.Mul(graph.MulScalar(x, 0.5), graph.OnePlus(graph.Erf(graph.DivScalar(x, math.Sqrt2))))
	case SiLU:
		return graph.Mul(x, graph.Sigmoid(x))
	case Identity:
		return x
	}
	known := []Activation{ReLU, ELU, Tanh, LeakyReLU, GELU, SiLU, Identity}
	panic(fmt.Errorf("gnn: unknown activation %q: use one of %v", string(a), known))
}

func positivePart(x *graph.Node) *graph.Node { return graph.MaxScalar(x, 0) }

// Leaky returns LeakyReLU with the given slope at and below 0.
func Leaky(slope float64) func(*graph.Node) *graph.Node {
	return func(x *graph.Node) *graph.Node {
		if slope >= 0 && slope <= 1 { // the usual case takes fewer operations
			return graph.Mul(x, graph.StopGradient(graph.MaxScalar(graph.Sign(x), slope)))
		}
		slopes := graph.AddScalar(graph.MulScalar(positivePart(graph.Sign(x)), 1-slope), slope)
		return graph.Mul(x, graph.StopGradient(slopes))
	}
}
