package gnn

import (
	"cmp"
	"fmt"
)

// GCN is a Stack of GCNConv, with Stack's defaults. It uses the graph's edge weights if there are any.
type GCN struct {
	Depth, Hidden int
	Dropout       *float64
	Activation    Activation
}

// Stack returns the model with every default written out.
func (m GCN) Stack() Stack { return m.stack("GCN", GCNConv) }

// stack serves every architecture that has GCN's fields.
func (m GCN) stack(name string, layer Layer) Stack {
	s := Stack{Name: name, Layer: layer, Depth: m.Depth, Hidden: m.Hidden, Dropout: m.Dropout, Activation: m.Activation}
	return s.WithDefaults()
}

// Forward implements Architecture.
func (m GCN) Forward(p Params, g Layout, x Nodes, classes int) Nodes {
	return m.Stack().Forward(p, g, x, classes)
}

func (GCN) String() string { return "GCN" }

// SAGE is GraphSAGE: a Stack of SAGEConv, with Stack's defaults.
type SAGE struct {
	Depth, Hidden int
	Dropout       *float64
	Activation    Activation
}

// Stack returns the model with every default written out.
func (m SAGE) Stack() Stack { return GCN(m).stack("GraphSAGE", SAGEConv) }

// Forward implements Architecture.
func (m SAGE) Forward(p Params, g Layout, x Nodes, classes int) Nodes {
	return m.Stack().Forward(p, g, x, classes)
}

func (SAGE) String() string { return "GraphSAGE" }

// GAT is a Stack of GATConv. It uses the graph's edge attributes if there are any.
type GAT struct {
	// Depth defaults to 2, and Hidden, the width of each head, to 16.
	Depth, Hidden int
	// Heads is the number of heads that each hidden layer concatenates. The
	// default is 1. The output layer always has one.
	Heads int
	// Dropout acts on attention too. The default is 0.6.
	Dropout *float64
	// Activation defaults to ELU.
	Activation Activation
}

// Stack returns the model with every default written out.
func (m GAT) Stack() Stack { return m.stack("GAT", GATConv) }

func (m GAT) stack(name string, layer func(heads int, dropout float64) Layer) Stack {
	heads, dropout := cmp.Or(m.Heads, 1), cmp.Or(m.Dropout, new(0.6))
	return Stack{
		Name: name, Layer: layer(heads, *dropout), Last: layer(1, *dropout),
		Depth: m.Depth, Hidden: heads * cmp.Or(m.Hidden, 16), Dropout: dropout, Activation: cmp.Or(m.Activation, ELU),
	}.WithDefaults()
}

// Forward implements Architecture.
func (m GAT) Forward(p Params, g Layout, x Nodes, classes int) Nodes {
	if m.Heads < 0 {
		panic(fmt.Errorf("gnn: GAT cannot have %d heads", m.Heads))
	}
	return m.Stack().Forward(p, g, x, classes)
}

func (GAT) String() string { return "GAT" }

// GATv2 is a Stack of GATv2Layer, with GAT's fields and defaults. Like GAT, it
// uses the graph's edge attributes if there are any.
type GATv2 GAT

// Stack returns the model with every default written out.
func (m GATv2) Stack() Stack {
	return GAT(m).stack("GATv2", func(heads int, dropout float64) Layer {
		return func(p Params, g Layout, x Nodes, width int) Nodes {
			return GATv2Layer{Heads: heads, Dropout: dropout, Attributes: g.Attributes()}.Apply(p, g, x, width)
		}
	})
}

// Forward implements Architecture.
func (m GATv2) Forward(p Params, g Layout, x Nodes, classes int) Nodes {
	return m.Stack().Forward(p, g, x, classes)
}

func (GATv2) String() string { return "GATv2" }

// GIN is a Stack of GINLayer, with Stack's defaults. Each layer's network is
// torch's Sequential(Linear, activation, Linear), of width Hidden inside.
type GIN struct {
	Depth, Hidden int
	Dropout       *float64
	Activation    Activation
}

// Stack returns the model with every default written out.
func (m GIN) Stack() Stack {
	s := GCN(m).stack("GIN", nil)
	s.Layer = GINLayer{Network: func(p Params, x Nodes, width int) Nodes {
		return Linear{}.Apply(p.In("2"), Linear{}.Apply(p.In("0"), x, s.Hidden).Map(s.Activation.Apply), width)
	}}.Apply
	return s.WithDefaults()
}

// Forward implements Architecture.
func (m GIN) Forward(p Params, g Layout, x Nodes, classes int) Nodes {
	return m.Stack().Forward(p, g, x, classes)
}

func (GIN) String() string { return "GIN" }

// MLP is a Stack of Linear layers named lin1, lin2 and so on, with Stack's
// defaults. It ignores the edges, and so shows what the features alone can do.
type MLP struct {
	Depth, Hidden int
	Dropout       *float64
	Activation    Activation
}

// Stack returns the model with every default written out.
func (m MLP) Stack() Stack {
	s := GCN(m).stack("MLP", func(p Params, _ Layout, x Nodes, width int) Nodes { return Linear{}.Apply(p, x, width) })
	s.Prefix = "lin"
	return s
}

// Forward implements Architecture.
func (m MLP) Forward(p Params, g Layout, x Nodes, classes int) Nodes {
	return m.Stack().Forward(p, g, x, classes)
}

func (MLP) String() string { return "MLP" }

// APPNP is an MLP whose logits an APPNPLayer spreads, with the graph's edge
// weights if it has any.
type APPNP struct {
	// Depth, Hidden, Dropout and Activation are the MLP's.
	Depth, Hidden int
	Dropout       *float64
	Activation    Activation
	// Hops defaults to 10.
	Hops int
	// Alpha is the chance of a return to the start. The default is 0.1.
	Alpha *float64
}

func (m APPNP) mlp() MLP {
	return MLP{Depth: m.Depth, Hidden: m.Hidden, Dropout: m.Dropout, Activation: m.Activation}
}

func (m APPNP) layer() APPNPLayer {
	return APPNPLayer{Hops: cmp.Or(m.Hops, 10), Alpha: *cmp.Or(m.Alpha, new(0.1))}
}

// Forward implements Architecture.
func (m APPNP) Forward(p Params, g Layout, x Nodes, classes int) Nodes {
	layer := m.layer()
	if !(layer.Alpha >= 0 && layer.Alpha < 1) {
		panic(fmt.Errorf("gnn: APPNP's alpha must be at least 0 and below 1, not %v", layer.Alpha))
	}
	layer.Weighted = g.Weighted()
	return layer.Apply(g, m.mlp().Forward(p, g, x, classes))
}

func (APPNP) String() string { return "APPNP" }
