package gnn

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/gomlx/gomlx/core/graph"
)

// GINLayer is PyG's GINConv, the layer of Xu et al. (2019):
//
//	h[v] = Network((1 + eps) x[v] + sum over u in N(v) of x[u])
type GINLayer struct {
	// Network has its weights under "nn". If it starts with a linear layer, wide
	// features are narrowed before they are sent. The default changes nothing.
	Network func(p Params, x Nodes, width int) Nodes
	// Eps is where the weight "eps" starts, and where it stays unless TrainEps.
	Eps      float64
	TrainEps bool
	// Aggregation defaults to Sum.
	Aggregation Reduction
}

// Apply is a Layer.
func (l GINLayer) Apply(p Params, g Layout, x Nodes, width int) Nodes {
	return l.update(p, x, aggregate(g, x, cmp.Or(l.Aggregation, Sum)), width)
}

// update combines each node's own row with what it has received.
func (l GINLayer) update(p Params, x, received Nodes, width int) Nodes {
	declare := p.Buffer
	if l.TrainEps {
		declare = p.Weight
	}
	h := received.Add(x.Scale(graph.OnePlus(declare("eps", Constant(l.Eps), 1))))
	if l.Network == nil {
		return h
	}
	return l.Network(p.In("nn"), h, width)
}

// GINELayer is PyG's GINEConv, the layer of Hu et al. (2020). It is a GINLayer
// whose message from u to v is ReLU(x[u] + e[u,v]).
type GINELayer struct {
	GINLayer
	// Attributes is e, and must be given.
	Attributes Edges
	// Project first brings e to the width of x with a linear layer, as PyG's edge_dim does.
	Project bool
}

// Apply is a Layer.
func (l GINELayer) Apply(p Params, g Layout, x Nodes, width int) Nodes {
	e := l.Attributes
	switch {
	case e.Width() == 0:
		panic(errors.New("gnn: GINELayer needs Attributes: read the graph with them, or use GINLayer"))
	case l.Project:
		e = Linear{}.Apply(p.In("lin"), e, x.Width())
	case e.Width() != x.Width():
		panic(fmt.Errorf("gnn: GINELayer cannot add %d attributes to rows of %d: set Project", e.Width(), x.Width()))
	}
	messages := g.Source(x).Add(e).Map(ReLU.Apply)
	return l.update(p, x, g.Reduce(messages, cmp.Or(l.Aggregation, Sum)), width)
}
