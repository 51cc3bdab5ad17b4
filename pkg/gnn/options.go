package gnn

import (
	"cmp"
	"fmt"
)

// Options describes a built-in architecture in plain values, as weight files
// and the command line do. Zero fields take that architecture's defaults.
type Options struct {
	Kind       string     `json:"kind"` // gcn, gat, sage, gin, gatv2, appnp or mlp; or convs, with Layers
	Depth      int        `json:"depth,omitempty"`
	Hidden     int        `json:"hidden,omitempty"`
	Heads      int        `json:"heads,omitempty"`
	Dropout    *float64   `json:"dropout,omitempty"`
	Activation Activation `json:"activation,omitempty"`
	Layers     []Conv     `json:"layers,omitempty"`
	Hops       int        `json:"hops,omitempty"`
	Alpha      *float64   `json:"alpha,omitempty"`
}

const convsKind = "convs"

// Architecture returns the model that o describes.
func (o Options) Architecture() (Architecture, error) {
	switch {
	case o.Heads > 1 && o.Kind != "gat" && o.Kind != "gatv2":
		return nil, fmt.Errorf("gnn: only gat and gatv2 have heads, not %s", o.Kind)
	case (o.Hops != 0 || o.Alpha != nil) && o.Kind != "appnp":
		return nil, fmt.Errorf("gnn: only appnp has hops and alpha, not %s", o.Kind)
	case o.Layers != nil && o.Kind != convsKind:
		return nil, fmt.Errorf("gnn: only %s has Layers, not %s", convsKind, o.Kind)
	}
	plain := GCN{Depth: o.Depth, Hidden: o.Hidden, Dropout: o.Dropout, Activation: o.Activation}
	headed := GAT{Depth: o.Depth, Hidden: o.Hidden, Heads: o.Heads, Dropout: o.Dropout, Activation: o.Activation}
	switch o.Kind {
	case "gcn":
		return plain, nil
	case "sage":
		return SAGE(plain), nil
	case "gin":
		return GIN(plain), nil
	case "mlp":
		return MLP(plain), nil
	case "gat":
		return headed, nil
	case "gatv2":
		return GATv2(headed), nil
	case "appnp":
		return APPNP{
			Depth: o.Depth, Hidden: o.Hidden, Dropout: o.Dropout, Activation: o.Activation, Hops: o.Hops, Alpha: o.Alpha,
		}, nil
	case convsKind:
		if len(o.Layers) > 0 {
			return Convs{Layers: o.Layers, Dropout: o.Dropout, Activation: o.Activation}, nil
		}
	}
	return nil, fmt.Errorf("gnn: unknown model %q: use gcn, gat, sage, gin, gatv2, appnp or mlp", o.Kind)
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
	case GIN:
		o.Kind, s = "gin", a.Stack()
	case MLP:
		o.Kind, s = "mlp", a.Stack()
	case GAT:
		o.Kind, o.Heads, s = "gat", cmp.Or(a.Heads, 1), a.Stack()
	case GATv2:
		o.Kind, o.Heads, s = "gatv2", cmp.Or(a.Heads, 1), a.Stack()
	case APPNP:
		o.Kind, s = "appnp", a.mlp().Stack()
		o.Hops, o.Alpha = a.layer().Hops, new(a.layer().Alpha)
	case Convs:
		a = a.withDefaults()
		o = Options{Kind: convsKind, Depth: len(a.Layers), Dropout: a.Dropout, Activation: a.Activation, Layers: a.Layers}
		return o, true
	default:
		return o, false
	}
	o.Depth, o.Hidden, o.Dropout, o.Activation = s.Depth, s.Hidden/max(o.Heads, 1), s.Dropout, s.Activation
	return o, true
}
