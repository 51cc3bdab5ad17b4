package gnn

import (
	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/layout/field"
	"github.com/gnnprobe/gnnprobe/internal/layout/whole"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Errors for a model that lacks what an explainer needs.
var (
	ErrIgnoresMask = engine.ErrIgnoresMask
	ErrNoAttention = whole.ErrNoAttention
)

// Edge carries messages from its Source to its Target.
type Edge = graphs.Edge

// BothWays returns the edges of undirected links: link i gives edges 2i and 2i+1.
func BothWays(links []graphs.Link) []Edge {
	edges := make([]Edge, 0, 2*len(links))
	for _, l := range links {
		edges = append(edges, Edge{Source: l.U, Target: l.V}, Edge{Source: l.V, Target: l.U})
	}
	return edges
}

// FieldSize returns the size of v's receptive field: the number of edges whose
// messages reach it within that many hops.
func FieldSize(g *graphs.Graph, walker *graphs.Walker, v, hops int) int {
	return field.Size(g, walker, v, hops)
}

// FeatureMask says what one weight of an explainer's feature mask scales.
type FeatureMask = field.FeatureMask

// The kinds of feature mask, with PyG's node_mask_type for each.
const (
	NoFeatures = field.NoFeatures
	PerNode    = field.PerNode    // all of a node's features: "object"
	PerFeature = field.PerFeature // one feature in all nodes: "common_attributes"
	PerEntry   = field.PerEntry   // one feature of one node: "attributes"
)

// All stands for every node or every feature, in the weight of a feature mask.
const All = field.All
