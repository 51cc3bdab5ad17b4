package ops

import "github.com/gomlx/gomlx/core/graph"

// Gradient replaces the automatic gradient of a function. Pass each of its
// arguments through Of, and its result through At.
//
// GoMLX's own hook cannot change shape, so several are used: the outer one notes
// the incoming gradient, and the inner ones answer with their own. The automatic
// gradient between them is then dead code.
type Gradient struct{ incoming *graph.Node }

// Of returns x, whose gradient is backward of the gradient at the result. That
// accounts for the uses of what Of returns, and not for any other use of x.
func (h *Gradient) Of(x *graph.Node, backward func(*graph.Node) *graph.Node) *graph.Node {
	return graph.IdentityWithCustomGradient(x, func(_, _ *graph.Node) *graph.Node { return backward(h.incoming) })
}

// At returns the result.
func (h *Gradient) At(result *graph.Node) *graph.Node {
	return graph.IdentityWithCustomGradient(result, func(_, gradient *graph.Node) *graph.Node {
		h.incoming = gradient
		return gradient
	})
}

// WithGradient returns forward(x), with a Gradient.
func WithGradient(x *graph.Node, forward, backward func(*graph.Node) *graph.Node) *graph.Node {
	var h Gradient
	return h.At(forward(h.Of(x, backward)))
}
