package gnn

import (
	"cmp"
	"errors"

	"github.com/gomlx/gomlx/core/graph"
)

// Attention has the options that GATLayer and GATv2Layer share.
type Attention struct {
	// Heads defaults to 1. They share the layer's width between them, unless
	// Average (PyG's concat=False) gives each all of it and takes their mean.
	Heads   int
	Average bool
	// NegativeSlope is that of the LeakyReLU. The default is 0.2.
	NegativeSlope *float64
	// Dropout acts on the attention.
	Dropout float64
	// NoSelfLoops adds none, and leaves the graph's own as they are.
	NoSelfLoops bool
	// Residual adds a linear map of x[v] to the output.
	Residual bool
	NoBias   bool

	// Attributes, such as Layout.Attributes, take part in the scores if given.
	Attributes Edges
	// Fill makes an added self-loop's attributes from those of the other edges
	// into its node. The default is Mean. FillValue gives a number instead.
	Fill      Reduction
	FillValue *float64
}

// GATLayer is PyG's GATConv, the layer of Veličković et al. (2018). For each
// head, with the attributes e:
//
//	a[u,v] = softmax over u of LeakyReLU(src · W x[u] + dst · W x[v] + edge · We e[u,v])
//	h[v]   = b + sum over u in N(v) and v of a[u,v] W x[u]
type GATLayer struct {
	Attention
	// Paired has one matrix for sources and another for targets, as a GATConv
	// does whose in_channels is a pair.
	Paired bool
}

// Apply is a Layer.
func (l GATLayer) Apply(p Params, g Layout, x Nodes, width int) Nodes {
	g, h := l.layout(g), newHeads(l.Heads, l.Average, width)
	var sources, targets Nodes
	if l.Paired {
		sources, targets = p.Linear("lin_src", Glorot, x, h.total()), p.Linear("lin_dst", Glorot, x, h.total())
	} else {
		sources = p.Linear("lin", Glorot, x, h.total())
		targets = sources
	}
	scores := g.Source(h.score(p, "att_src", sources)).Add(g.Target(h.score(p, "att_dst", targets)))
	if l.Attributes.Width() > 0 {
		scores = scores.Add(h.score(p, "att_edge", l.edgeRows(p, g, h)))
	}
	return l.attend(p, g, h, x, sources, scores.Map(l.leaky()))
}

// GATv2Layer is PyG's GATv2Conv, the layer of Brody, Alon and Yahav (2022). For
// each head, with the attributes e and the linear layers L and R:
//
//	a[u,v] = softmax over u of att · LeakyReLU(L x[u] + R x[v] + We e[u,v])
//	h[v]   = b + sum over u in N(v) and v of a[u,v] L x[u]
type GATv2Layer struct {
	Attention
	// ShareWeights makes R the same as L.
	ShareWeights bool
}

// Apply is a Layer.
func (l GATv2Layer) Apply(p Params, g Layout, x Nodes, width int) Nodes {
	g, h := l.layout(g), newHeads(l.Heads, l.Average, width)
	linear := Linear{NoBias: l.NoBias, Init: Glorot}
	sources := linear.Apply(p.In("lin_l"), x, h.total())
	targets := sources
	if !l.ShareWeights {
		targets = linear.Apply(p.In("lin_r"), x, h.total())
	}
	pairs := g.Source(sources).Add(g.Target(targets))
	if l.Attributes.Width() > 0 {
		pairs = pairs.Add(l.edgeRows(p, g, h))
	}
	return l.attend(p, g, h, x, sources, h.score(p, "att", pairs.Map(l.leaky())))
}

func (a Attention) layout(g Layout) Layout {
	if a.NoSelfLoops {
		return g
	}
	return g.WithSelfLoops()
}

func (a Attention) leaky() func(*graph.Node) *graph.Node {
	return Leaky(*cmp.Or(a.NegativeSlope, new(0.2)))
}

// edgeRows returns We e, for the added self-loops too.
func (a Attention) edgeRows(p Params, g Layout, h heads) Edges {
	e := a.Attributes
	if !a.NoSelfLoops {
		// Attributes that were computed, as by a layer with a bias, are not 0 on the added loops.
		loops := g.AddedLoops()
		e = e.Mul(loops.Map(graph.OneMinus)).Add(a.loopAttributes(g).Mul(loops))
	}
	return Linear{NoBias: true, Init: Glorot}.Apply(p.In("lin_edge"), e, h.total())
}

// loopAttributes gives each edge the attributes of the loop that is added at its target.
func (a Attention) loopAttributes(g Layout) Edges {
	if a.FillValue == nil {
		return g.WithoutSelfLoops().Among(a.Attributes, cmp.Or(a.Fill, Mean))
	}
	if a.Fill != "" {
		panic(errors.New("gnn: give Attention.Fill or Attention.FillValue, not both"))
	}
	return g.AddedLoops().Map(func(loops *graph.Node) *graph.Node { return graph.MulScalar(loops, *a.FillValue) })
}

// attend returns the layer's output, from its input x, the rows that it sends and their scores.
func (a Attention) attend(p Params, g Layout, h heads, x, sent Nodes, scores Edges) Nodes {
	out := h.merge(g.Sum(sent, g.Softmax(scores).Dropout(a.Dropout)))
	if a.Residual {
		out = out.Add(p.Linear("res", Glorot, x, out.Width()))
	}
	return p.biasUnless(a.NoBias, "bias", Zeros, out)
}
