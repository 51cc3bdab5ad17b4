package ops

import "github.com/gomlx/gomlx/core/graph"

// Matrix keeps a matrix's transpose for gradients, since the Go backend's kernel
// for a product with a transpose is three times slower.
type Matrix struct{ plain, transposed *graph.Node }

// NewMatrix wraps w. Call it outside any loop.
func NewMatrix(w *graph.Node) Matrix { return Matrix{w, graph.Transpose(w, 0, 1)} }

// Times returns x times each of the matrices. It hooks the gradient as
// WithGradient does, but once for them all, since each hook copies x.
func Times(x *graph.Node, matrices ...Matrix) (products []*graph.Node) {
	var parts []*graph.Node
	x = graph.IdentityWithCustomGradient(x, func(_, _ *graph.Node) *graph.Node {
		sum := parts[0]
		for _, part := range parts[1:] {
			sum = graph.Add(sum, part)
		}
		parts = nil
		return sum
	})
	for _, m := range matrices {
		products = append(products, graph.IdentityWithCustomGradient(graph.MatMul(x, m.plain), func(_, gradient *graph.Node) *graph.Node {
			parts = append(parts, graph.MatMul(gradient, m.transposed))
			return gradient
		}))
	}
	return products
}

// TimesThin returns the product of a large matrix and a thin one. Its gradient
// transposes only thin matrices, where the automatic one transposes large ones.
func TimesThin(large, thin *graph.Node) *graph.Node {
	byLarge := func(gradient *graph.Node) *graph.Node { return graph.MatMul(gradient, graph.Transpose(thin, 0, 1)) }
	byThin := func(gradient *graph.Node) *graph.Node {
		return graph.Transpose(graph.MatMul(graph.Transpose(gradient, 0, 1), large), 0, 1)
	}
	var h Gradient
	return h.At(graph.MatMul(h.Of(large, byLarge), h.Of(thin, byThin)))
}
