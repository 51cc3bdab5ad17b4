package gnn

import (
	"cmp"
	"fmt"
)

// SAGELayer is PyG's SAGEConv, the layer of Hamilton, Ying and Leskovec (2017):
//
//	h[v] = b + Wl mean over u in N(v) of x[u] + Wr x[v]
type SAGELayer struct {
	// Aggregation defaults to Mean.
	Aggregation Reduction
	// Whether each row of the output is given a length of 1.
	Normalize bool
	// Project puts each x[u] through a linear layer and a ReLU first.
	Project bool
	// NoRoot leaves out Wr x[v].
	NoRoot bool
	NoBias bool
}

// Apply is a Layer.
func (l SAGELayer) Apply(p Params, g Layout, x Nodes, width int) Nodes {
	init, sent := FanIn(x.Width()), x
	if l.Project {
		sent = Linear{}.Apply(p.In("lin"), x, x.Width()).Map(ReLU.Apply)
	}
	h := p.Linear("lin_l", init, aggregate(g, sent, cmp.Or(l.Aggregation, Mean)), width)
	if !l.NoRoot {
		h = h.Add(p.Linear("lin_r", init, x, width))
	}
	h = p.biasUnless(l.NoBias, "lin_l.bias", init, h)
	if l.Normalize {
		return UnitLength(h)
	}
	return h
}

// GraphConvLayer is PyG's GraphConv, the layer of Morris et al. (2019):
//
//	h[v] = b + Wrel sum over u in N(v) of w[u,v] x[u] + Wroot x[v]
type GraphConvLayer struct {
	// Aggregation defaults to Sum.
	Aggregation Reduction
	// Weights has one number for each edge, as Layout.Weights does. The default is 1.
	Weights Edges
	NoBias  bool
}

// Apply is a Layer.
func (l GraphConvLayer) Apply(p Params, g Layout, x Nodes, width int) Nodes {
	var weights []Edges
	if columns := l.Weights.Width(); columns > 1 {
		panic(fmt.Errorf("gnn: GraphConvLayer.Weights has %d numbers for each edge, not 1", columns))
	} else if columns == 1 {
		weights = append(weights, l.Weights)
	}
	h := Linear{NoBias: l.NoBias}.Apply(p.In("lin_rel"), aggregate(g, x, cmp.Or(l.Aggregation, Sum), weights...), width)
	return h.Add(Linear{NoBias: true}.Apply(p.In("lin_root"), x, width))
}
