package gnn

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// Architecture is a model without its weights.
type Architecture interface {
	// Forward returns a logit for each class, from the input features x.
	Forward(p Params, g Layout, x Nodes, classes int) Nodes
}

// Stack is a model made of one kind of layer, with dropout before each layer
// and an activation between them. Its weights are named conv1, conv2 and so on.
type Stack struct {
	// Name is shown in tables. The default is "custom".
	Name  string
	Layer Layer
	// Last, if not nil, takes the place of Layer at the output.
	Last Layer
	// Depth is the number of layers. The default is 2.
	Depth int
	// Hidden is the width between layers. The default is 16.
	Hidden int
	// Dropout defaults to 0.5. Write new(0.0) for none.
	Dropout *float64
	// Activation defaults to ReLU.
	Activation Activation
	// Prefix takes the place of "conv" in the weights' names.
	Prefix string
}

// WithDefaults returns s with every default written out.
func (s Stack) WithDefaults() Stack {
	s.Name, s.Depth, s.Hidden = cmp.Or(s.Name, "custom"), cmp.Or(s.Depth, 2), cmp.Or(s.Hidden, 16)
	s.Dropout, s.Activation = cmp.Or(s.Dropout, new(0.5)), cmp.Or(s.Activation, ReLU)
	if s.Last == nil {
		s.Last = s.Layer
	}
	return s
}

// Forward implements Architecture.
func (s Stack) Forward(p Params, g Layout, x Nodes, classes int) Nodes {
	s = s.WithDefaults()
	if s.Layer == nil || s.Depth < 1 || s.Hidden < 1 {
		panic(fmt.Errorf("gnn: %s needs a layer, and a positive depth and width; it has depth %d and width %d", s.Name, s.Depth, s.Hidden))
	}
	for i := range s.Depth - 1 {
		x = s.Layer(p.In(s.layerName(i)), g, x.Dropout(*s.Dropout), s.Hidden).Map(s.Activation.Apply)
	}
	return s.Last(p.In(s.layerName(s.Depth-1)), g, x.Dropout(*s.Dropout), classes)
}

// layerName names a layer, counted from 0.
func (s Stack) layerName(i int) string { return cmp.Or(s.Prefix, "conv") + strconv.Itoa(i+1) }

func (s Stack) String() string { return s.WithDefaults().Name }

// GCN is a Stack of GCNConv, with Stack's defaults. It uses the graph's edge weights if there are any.
type GCN struct {
	Depth, Hidden int
	Dropout       *float64
	Activation    Activation
}

// Stack returns the model with every default written out.
func (m GCN) Stack() Stack {
	return Stack{Name: "GCN", Layer: GCNConv, Depth: m.Depth, Hidden: m.Hidden, Dropout: m.Dropout, Activation: m.Activation}.WithDefaults()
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
func (m SAGE) Stack() Stack {
	return Stack{Name: "GraphSAGE", Layer: SAGEConv, Depth: m.Depth, Hidden: m.Hidden, Dropout: m.Dropout, Activation: m.Activation}.WithDefaults()
}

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
	s := Stack{Name: "GIN", Depth: m.Depth, Hidden: m.Hidden, Dropout: m.Dropout, Activation: m.Activation}.WithDefaults()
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
	linear := func(p Params, _ Layout, x Nodes, width int) Nodes { return Linear{}.Apply(p, x, width) }
	return Stack{
		Name: "MLP", Prefix: "lin", Layer: linear,
		Depth: m.Depth, Hidden: m.Hidden, Dropout: m.Dropout, Activation: m.Activation,
	}.WithDefaults()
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

// Name returns what tables call an architecture, an explainer or an attack: its
// String, or else its type's name.
func Name(method any) string {
	if named, ok := method.(fmt.Stringer); ok {
		return named.String()
	}
	return strings.TrimPrefix(fmt.Sprintf("%T", method), "main.")
}
