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
		x = s.Layer(p.In(layerName(i)), g, x.Dropout(*s.Dropout), s.Hidden).Map(s.Activation.Apply)
	}
	return s.Last(p.In(layerName(s.Depth-1)), g, x.Dropout(*s.Dropout), classes)
}

// layerName names a Stack's layer, counted from 0.
func layerName(i int) string { return "conv" + strconv.Itoa(i+1) }

func (s Stack) String() string { return s.WithDefaults().Name }

// GCN is a Stack of GCNConv, with Stack's defaults.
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

// GAT is a Stack of GATConv.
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
func (m GAT) Stack() Stack {
	heads, dropout := cmp.Or(m.Heads, 1), cmp.Or(m.Dropout, new(0.6))
	return Stack{
		Name: "GAT", Layer: GATConv(heads, *dropout), Last: GATConv(1, *dropout),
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

// Name returns what tables call an architecture, an explainer or an attack: its
// String, or else its type's name.
func Name(method any) string {
	if named, ok := method.(fmt.Stringer); ok {
		return named.String()
	}
	return strings.TrimPrefix(fmt.Sprintf("%T", method), "main.")
}

// Options describes a built-in architecture in plain values, as weight files
// and the command line do. Zero fields take that architecture's defaults.
type Options struct {
	Kind       string     `json:"kind"` // gcn, gat or sage; or convs, with Layers
	Depth      int        `json:"depth,omitempty"`
	Hidden     int        `json:"hidden,omitempty"`
	Heads      int        `json:"heads,omitempty"`
	Dropout    *float64   `json:"dropout,omitempty"`
	Activation Activation `json:"activation,omitempty"`
	Layers     []Conv     `json:"layers,omitempty"`
}

const convsKind = "convs"

// Architecture returns the model that o describes.
func (o Options) Architecture() (Architecture, error) {
	if o.Heads > 1 && o.Kind != "gat" {
		return nil, fmt.Errorf("gnn: only gat has heads, not %s", o.Kind)
	}
	if o.Layers != nil && o.Kind != convsKind {
		return nil, fmt.Errorf("gnn: only %s has Layers, not %s", convsKind, o.Kind)
	}
	switch o.Kind {
	case "gcn":
		return GCN{o.Depth, o.Hidden, o.Dropout, o.Activation}, nil
	case "sage":
		return SAGE{o.Depth, o.Hidden, o.Dropout, o.Activation}, nil
	case "gat":
		return GAT{o.Depth, o.Hidden, o.Heads, o.Dropout, o.Activation}, nil
	case convsKind:
		if len(o.Layers) > 0 {
			return Convs{o.Layers, o.Dropout, o.Activation}, nil
		}
	}
	return nil, fmt.Errorf("gnn: unknown model %q: use gcn, gat or sage", o.Kind)
}

// OptionsOf describes a built-in architecture, with every default written out.
func OptionsOf(a Architecture) (o Options, builtIn bool) {
	var s Stack
	a, _ = withoutSingleLogit(a)
	switch a := a.(type) {
	case GCN:
		o.Kind, s = "gcn", a.Stack()
	case SAGE:
		o.Kind, s = "sage", a.Stack()
	case GAT:
		o.Kind, o.Heads, s = "gat", cmp.Or(a.Heads, 1), a.Stack()
	case Convs:
		a = a.withDefaults()
		return Options{Kind: convsKind, Depth: len(a.Layers), Dropout: a.Dropout, Activation: a.Activation, Layers: a.Layers}, true
	default:
		return o, false
	}
	o.Depth, o.Hidden, o.Dropout, o.Activation = s.Depth, s.Hidden/max(o.Heads, 1), s.Dropout, s.Activation
	return o, true
}
