package gnn

import (
	"fmt"
	"slices"
)

// Convs is any sequence of GCN, GAT and SAGE layers, each under a name of its own,
// with dropout before each and an activation between them. It is what weights
// from PyG become unless they are a GCN, a GAT or a SAGE.
type Convs struct {
	Layers []Conv
	// Dropout acts on attention too. The default is 0.5.
	Dropout *float64
	// Activation defaults to ReLU.
	Activation Activation
}

// Conv is one of PyG's GCNConv, GATConv and SAGEConv.
type Conv struct {
	// Name is the layer's attribute in PyTorch, such as "convs.0".
	Name string `json:"name"`
	Kind string `json:"kind"` // gcn, gat or sage
	// Width is that of the layer's output. The last layer's is the number of classes.
	Width int `json:"width"`
	// Heads is GATConv's, and defaults to 1. They share Width between them,
	// unless Average (concat=False) gives each all of it.
	Heads   int  `json:"heads,omitempty"`
	Average bool `json:"average,omitempty"`
	// Paired is a GATConv whose in_channels is a pair: it has one matrix for
	// sources, lin_src, and another for targets, lin_dst.
	Paired bool `json:"paired,omitempty"`
	// NoBias is bias=False, and NoRoot is SAGEConv's root_weight=False.
	NoBias bool `json:"no_bias,omitempty"`
	NoRoot bool `json:"no_root,omitempty"`
}

func (m Convs) withDefaults() Convs {
	defaults := Stack{Dropout: m.Dropout, Activation: m.Activation}.WithDefaults()
	return Convs{m.Layers, defaults.Dropout, defaults.Activation}
}

// Forward implements Architecture.
func (m Convs) Forward(p Params, g Layout, x Nodes, classes int) Nodes {
	m = m.withDefaults()
	for i, c := range m.Layers {
		if i > 0 {
			x = x.Map(m.Activation.Apply)
		}
		if i == len(m.Layers)-1 {
			c.Width = classes
		}
		x = c.apply(p, g, x.Dropout(*m.Dropout), *m.Dropout)
	}
	return x
}

func (c Conv) apply(p Params, g Layout, x Nodes, dropout float64) Nodes {
	if c.Name != "" {
		p = p.In(c.Name)
	}
	if c.Kind != "gat" && (c.Heads > 1 || c.Average || c.Paired) || c.Kind != "sage" && c.NoRoot {
		panic(fmt.Errorf("gnn: layer %s is a %s, but Heads, Average and Paired are for gat, and NoRoot for sage",
			c.Name, c.Kind))
	}
	switch c.Kind {
	case "gcn":
		return GCNLayer{Weighted: g.Weighted(), NoBias: c.NoBias}.Apply(p, g, x, c.Width)
	case "sage":
		return SAGELayer{NoRoot: c.NoRoot, NoBias: c.NoBias}.Apply(p, g, x, c.Width)
	case "gat":
		return GATLayer{
			Heads: c.Heads, Average: c.Average, Paired: c.Paired, NoBias: c.NoBias,
			Dropout: dropout, Attributes: g.Attributes(),
		}.Apply(p, g, x, c.Width)
	}
	panic(fmt.Errorf("gnn: layer %s is of the unknown kind %q: use gcn, gat or sage", c.Name, c.Kind))
}

func (m Convs) String() string {
	if len(m.Layers) > 0 && !slices.ContainsFunc(m.Layers, func(c Conv) bool { return c.Kind != m.Layers[0].Kind }) {
		if a, err := (Options{Kind: m.Layers[0].Kind}).Architecture(); err == nil {
			return Name(a)
		}
	}
	return "mixed"
}
