package gnn

import "github.com/gomlx/gomlx/core/graph"

// singleLogit is an architecture with one output z for two classes, as binary
// cross-entropy trains it. Its logits are 0 and z, whose softmax is 1 - sigmoid(z)
// and sigmoid(z), so that everything else sees an ordinary model of two classes.
type singleLogit struct{ Architecture }

func (a singleLogit) Forward(p Params, g Layout, x Nodes, _ int) Nodes {
	return a.Architecture.Forward(p, g, x, 1).Transform(2, func(z *graph.Node) *graph.Node {
		return graph.Concatenate([]*graph.Node{graph.ZerosLike(z), z}, 1)
	})
}

func (a singleLogit) String() string { return Name(a.Architecture) }

// withoutSingleLogit returns the architecture that a wraps, or else a itself.
func withoutSingleLogit(a Architecture) (_ Architecture, wrapped bool) {
	if single, wrapped := a.(singleLogit); wrapped {
		return single.Architecture, true
	}
	return a, false
}
