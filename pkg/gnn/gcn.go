package gnn

import (
	"cmp"
	"fmt"

	"github.com/gomlx/gomlx/core/graph"
)

// GCNLayer is PyG's GCNConv, the layer of Kipf and Welling (2017). With weights
// w, and deg the sum of those into a node:
//
//	h[v] = b + sum over u in N(v) and v of w[u,v] W x[u] / sqrt(deg(u) deg(v))
type GCNLayer struct {
	// Weighted uses the graph's edge weights. Otherwise each is 1.
	Weighted bool
	// Improved gives an added self-loop the weight 2. As in PyG 2.7, it has no
	// effect unless Weighted.
	Improved bool
	// NoSelfLoops adds none, and leaves the graph's own as they are.
	NoSelfLoops bool
	// NoNormalize neither divides by the degrees nor adds self-loops.
	NoNormalize bool
	NoBias      bool
}

// Apply is a Layer.
func (l GCNLayer) Apply(p Params, g Layout, x Nodes, width int) Nodes {
	g, coefficients := l.adjacency(g)
	return p.biasUnless(l.NoBias, "bias", Zeros, g.Sum(p.Linear("lin", Glorot, x, width), coefficients...))
}

// adjacency returns the edges along which the layer sums, and their
// coefficients. It is PyG's gcn_norm.
func (l GCNLayer) adjacency(g Layout) (Layout, []Edges) {
	switch {
	case l.NoNormalize:
		return g, weightsIf(l.Weighted, g)
	case l.NoSelfLoops && l.Weighted:
		return g, append(atBothEnds(g, g.WeightedDegree().Map(rootReciprocalOrZero)), g.Weights())
	case l.NoSelfLoops:
		return g, atBothEnds(g, g.Degree().Map(rootReciprocalOrZero))
	case !l.Weighted:
		g = g.WithSelfLoops()
		return g, atBothEnds(g, g.Degree().Map(graph.Rsqrt))
	}
	fill := 1.0
	if l.Improved {
		fill = 2
	}
	loop := g.LoopWeight(fill)
	degree := g.WithoutSelfLoops().WeightedDegree().Add(loop)
	g = g.WithSelfLoops()
	weights := g.Weights().Add(g.AddedLoops().Mul(g.Target(loop)))
	return g, append(atBothEnds(g, degree.Map(rootReciprocalOrZero)), weights)
}

// SGCLayer is PyG's SGConv, the layer of Wu et al. (2019). With GCNLayer's
// normalised adjacency matrix A:
//
//	h = b + W A^Hops x
type SGCLayer struct {
	// Hops is PyG's K. The default is 1.
	Hops int
	// Weighted and NoSelfLoops are as in GCNLayer.
	Weighted, NoSelfLoops bool
	NoBias                bool
}

// Apply is a Layer.
func (l SGCLayer) Apply(p Params, g Layout, x Nodes, width int) Nodes {
	hops := checkedSteps("SGCLayer.Hops", cmp.Or(l.Hops, 1))
	g, coefficients := GCNLayer{Weighted: l.Weighted, NoSelfLoops: l.NoSelfLoops}.adjacency(g)
	init := FanIn(x.Width())
	h := p.Linear("lin", init, x, width) // W commutes with A, and is mostly the narrower side
	for range hops {
		h = g.Sum(h, coefficients...)
	}
	return p.biasUnless(l.NoBias, "lin.bias", init, h)
}

// APPNPLayer is PyG's APPNP, the personalised PageRank of Gasteiger et al.
// (2019). With GCNLayer's normalised adjacency matrix A, it starts from h = x
// and repeats:
//
//	h = (1 - Alpha) A h + Alpha x
type APPNPLayer struct {
	// Hops is PyG's K, the number of repeats. It must be given.
	Hops int
	// Alpha is the chance of a return to the start.
	Alpha float64
	// Dropout acts on A. As in PyG, an edge that it drops stays so for the later hops.
	Dropout float64
	// Weighted, NoSelfLoops and NoNormalize are as in GCNLayer.
	Weighted, NoSelfLoops, NoNormalize bool
}

// Apply returns rows as wide as those of x. The layer has no weights.
func (l APPNPLayer) Apply(g Layout, x Nodes) Nodes {
	g, coefficients := GCNLayer{Weighted: l.Weighted, NoSelfLoops: l.NoSelfLoops, NoNormalize: l.NoNormalize}.adjacency(g)
	if l.Dropout != 0 && len(coefficients) == 0 {
		coefficients = []Edges{g.Source(g.Degree().Map(graph.OnesLike))}
	}
	h, restart := x, x.Times(l.Alpha)
	for range checkedSteps("APPNPLayer.Hops", l.Hops) {
		if l.Dropout != 0 {
			coefficients[0] = coefficients[0].Dropout(l.Dropout)
		}
		h = g.Sum(h, coefficients...).Times(1 - l.Alpha).Add(restart)
	}
	return h
}

// checkedSteps refuses a number of repeats that would never finish tracing.
func checkedSteps(field string, steps int) int {
	const most = 1000
	if steps < 1 || steps > most {
		panic(fmt.Errorf("gnn: %s must be from 1 to %d, not %d", field, most, steps))
	}
	return steps
}
