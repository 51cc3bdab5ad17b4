package gnn

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/gomlx/gomlx/core/graph"
)

// Laplacian names a way to make a graph's Laplacian from its adjacency matrix A,
// without self-loops, and the sums D of the weights out of each node.
type Laplacian string

// The Laplacians.
const (
	SymmetricLaplacian  Laplacian = "sym"  // I - D^-1/2 A D^-1/2
	RandomWalkLaplacian Laplacian = "rw"   // I - D^-1 A
	PlainLaplacian      Laplacian = "none" // D - A
)

// ChebLayer is PyG's ChebConv, the layer of Defferrard et al. (2016). With the
// Chebyshev polynomials T, and L = 2 Laplacian / LambdaMax - I:
//
//	h = b + sum over k below Terms of W[k] T[k](L) x
type ChebLayer struct {
	// Terms is PyG's K, and must be given. The layer makes one hop fewer.
	Terms int
	// The default is SymmetricLaplacian.
	Normalization Laplacian
	// LambdaMax is the Laplacian's largest eigenvalue. The default is 2.
	// PlainLaplacian has none, since PyG's depends on the whole graph.
	LambdaMax float64
	// Weighted uses the graph's edge weights. Otherwise each is 1.
	Weighted bool
	NoBias   bool
}

// Apply is a Layer.
//
// It uses Clenshaw's recurrence, in which the matrices act first, so that only
// rows of the output's width are sent:
//
//	c[k] = W[k] x + 2 L c[k+1] - c[k+2],  h = b + W[0] x + L c[1] - c[2]
func (l ChebLayer) Apply(p Params, g Layout, x Nodes, width int) Nodes {
	terms := make([]Nodes, checkedSteps("ChebLayer.Terms", l.Terms))
	for k := range terms {
		terms[k] = p.Linear("lins."+strconv.Itoa(k), Glorot, x, width)
	}
	times := l.operator(g.WithoutSelfLoops())
	for k := len(terms) - 2; k >= 0; k-- {
		terms[k] = terms[k].Add(times(terms[k+1]).Times(float64(min(k+1, 2))))
		if k+2 < len(terms) {
			terms[k] = terms[k].Add(terms[k+2].Times(-1))
		}
	}
	return p.biasUnless(l.NoBias, "bias", Zeros, terms[0])
}

// operator returns the product with L.
func (l ChebLayer) operator(g Layout) func(Nodes) Nodes {
	if !(l.LambdaMax >= 0) || l.LambdaMax == 0 && l.Normalization == PlainLaplacian {
		panic(fmt.Errorf("gnn: ChebLayer.LambdaMax must be positive, not %v", l.LambdaMax))
	}
	scale := 2 / cmp.Or(l.LambdaMax, 2)
	degree, coefficients := g.OutDegree(), weightsIf(l.Weighted, g)
	if l.Weighted {
		degree = g.WeightedOutDegree()
	}
	diagonal := func(x Nodes) Nodes { return x.Times(scale - 1) }
	switch cmp.Or(l.Normalization, SymmetricLaplacian) {
	case SymmetricLaplacian:
		coefficients = append(coefficients, atBothEnds(g, degree.Map(rootReciprocalOrZero))...)
	case RandomWalkLaplacian:
		coefficients = append(coefficients, g.Source(degree.Map(reciprocalOrZero)))
	case PlainLaplacian:
		diagonal = degree.Times(scale).Map(graph.MinusOne).Mul
	default:
		panic(fmt.Errorf("gnn: unknown ChebLayer.Normalization %q: use sym, rw or none", l.Normalization))
	}
	return func(x Nodes) Nodes {
		neighbours := g.Sum(x, coefficients...).Times(-scale)
		if scale == 1 && l.Normalization != PlainLaplacian { // then L has a diagonal of 0
			return neighbours
		}
		return neighbours.Add(diagonal(x))
	}
}
