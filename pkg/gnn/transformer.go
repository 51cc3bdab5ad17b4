package gnn

import (
	"math"

	"github.com/gomlx/gomlx/core/graph"
)

// TransformerLayer is PyG's TransformerConv, the layer of Shi et al. (2021). For
// each head of d units, with the attributes e and the linear layers Q, K, V and S:
//
//	a[u,v] = softmax over u of Q x[v] · (K x[u] + We e[u,v]) / sqrt(d)
//	m[v]   = sum over u in N(v) of a[u,v] (V x[u] + We e[u,v])
//	h[v]   = m[v] + S x[v]
type TransformerLayer struct {
	// Heads, Average, Dropout and Attributes are as in Attention.
	Heads      int
	Average    bool
	Dropout    float64
	Attributes Edges
	// Beta mixes m[v] and S x[v] with a learned gate.
	Beta bool
	// NoRoot leaves out S x[v], and with it the gate.
	NoRoot bool
	NoBias bool
}

// Apply is a Layer.
func (l TransformerLayer) Apply(p Params, g Layout, x Nodes, width int) Nodes {
	m := l.attend(p, g, x, newHeads(l.Heads, l.Average, width))
	if l.NoRoot {
		return m
	}
	own := Linear{NoBias: l.NoBias}.Apply(p.In("lin_skip"), x, width)
	if !l.Beta {
		return m.Add(own)
	}
	// beta = sigmoid(w · [m, own, m - own]), and h = beta own + (1 - beta) m
	lead := m.Add(own.Times(-1))
	beta := Linear{NoBias: true}.Apply(p.In("lin_beta"), m.Concat(own).Concat(lead), 1).Map(graph.Sigmoid)
	return own.Mul(beta).Add(m.Mul(beta.Map(graph.OneMinus)))
}

// attend returns m.
func (l TransformerLayer) attend(p Params, g Layout, x Nodes, h heads) Nodes {
	linear := func(name string) Nodes { return Linear{NoBias: l.NoBias}.Apply(p.In(name), x, h.total()) }
	keys, queries, values := g.Source(linear("lin_key")), g.Target(linear("lin_query")), linear("lin_value")
	attention := func(keys Edges) Edges {
		return g.Softmax(h.sums(queries.Mul(keys), 1/math.Sqrt(float64(h.units)))).Dropout(l.Dropout)
	}
	if l.Attributes.Width() == 0 {
		return h.merge(g.Sum(values, attention(keys)))
	}
	e := Linear{NoBias: true}.Apply(p.In("lin_edge"), l.Attributes, h.total())
	a := attention(keys.Add(e))
	return h.merge(g.Sum(values, a).Add(g.Reduce(e.Mul(a), Sum)))
}
