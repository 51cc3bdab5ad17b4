package gnn

import (
	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/ops"
)

// Layer maps each node's row x to a row of the given width.
//
// Each built-in layer is a struct whose zero value has PyG's defaults, and whose
// weights have PyG's names. Its method Apply is a Layer:
//
//	Stack{Layer: SAGELayer{Aggregation: Max}.Apply}
type Layer func(p Params, g Layout, x Nodes, width int) Nodes

// GCNConv is GCNLayer, with the graph's edge weights if it has any.
func GCNConv(p Params, g Layout, x Nodes, width int) Nodes {
	return GCNLayer{Weighted: g.Weighted()}.Apply(p, g, x, width)
}

// SAGEConv is SAGELayer with its defaults.
func SAGEConv(p Params, g Layout, x Nodes, width int) Nodes { return SAGELayer{}.Apply(p, g, x, width) }

// GATConv returns GATLayer, with the graph's edge attributes if it has any.
// Each head has width/heads units, and dropout acts on the attention.
func GATConv(heads int, dropout float64) Layer {
	return func(p Params, g Layout, x Nodes, width int) Nodes {
		return GATLayer{Heads: heads, Dropout: dropout, Attributes: g.Attributes()}.Apply(p, g, x, width)
	}
}

// aggregate reduces the rows that each node's neighbours send, each times its
// edge's coefficients. Layout.Reduce is the slowest way, and so the last.
func aggregate(g Layout, x Nodes, how Reduction, coefficients ...Edges) Nodes {
	switch {
	case how == Sum:
		return g.Sum(x, coefficients...)
	case how == Mean:
		return g.Mean(x, coefficients...)
	case how == Max && len(coefficients) == 0:
		return g.Max(x)
	}
	messages := g.Source(x)
	for _, c := range coefficients {
		messages = messages.Mul(c)
	}
	return g.Reduce(messages, how)
}

// weightsIf returns the graph's weights as a list of coefficients, or an empty list.
func weightsIf(weighted bool, g Layout) []Edges {
	if !weighted {
		return nil
	}
	return []Edges{g.Weights()}
}

// atBothEnds returns the coefficients whose product is x[u] x[v] on the edge from u to v.
func atBothEnds(g Layout, x Nodes) []Edges { return []Edges{g.Source(x), g.Target(x)} }

func reciprocalOrZero(x *graph.Node) *graph.Node     { return zeroAtZero(graph.Reciprocal, x) }
func rootReciprocalOrZero(x *graph.Node) *graph.Node { return zeroAtZero(graph.Rsqrt, x) }

// zeroAtZero returns f(x), but 0 with a finite gradient where x is 0.
func zeroAtZero(f func(*graph.Node) *graph.Node, x *graph.Node) *graph.Node {
	return graph.Mul(f(nonZero(x)), graph.OneMinus(ops.Indicator(graph.IsZero(x))))
}
