// Package explain finds the edges, and optionally the features, that a model's
// prediction for a node rests on. Every explainer treats any number of nodes at
// once, and returns [Masks].
package explain

import (
	"cmp"
	"context"
	"encoding/csv"
	"io"
	"slices"
	"strconv"

	"github.com/gnnprobe/gnnprobe/internal/table"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Explainer explains a model's predictions.
type Explainer interface {
	// Explain returns a mask for each target, in their order; nil means every
	// node. Up to rounding, a mask does not depend on the other targets.
	Explain(ctx context.Context, model *gnn.Binding, targets []int, job device.Job) (*Masks, error)
}

// Edge is a directed edge and its importance, between 0 and 1. In a mask that is
// ByLink, it is a link and its signed weight.
type Edge struct {
	Source, Target int32
	Weight         float32
	// Copy tells repeated edges apart, as in graphs.Edge. Each has a weight of its own.
	Copy int32
}

// NewEdge gives one of a graph's edges a weight.
func NewEdge(e graphs.Edge, weight float32) Edge {
	return Edge{Source: int32(e.Source), Target: int32(e.Target), Weight: weight, Copy: int32(e.Copy)}
}

// InGraph returns the edge as its graph knows it, such as for Graph.EdgeID.
func (e Edge) InGraph() graphs.Edge {
	return graphs.Edge{Source: int(e.Source), Target: int(e.Target), Copy: int(e.Copy)}
}

// Feature is a part of the feature matrix and its importance, between 0 and 1.
// Node or Feature is gnn.All where the weight covers all of them.
type Feature struct {
	Node, Feature int32
	Weight        float32
}

// Mask explains one node's class. Its lists have the most important first, and
// leave out whatever cannot affect the node.
type Mask struct {
	Node, Class int
	Edges       []Edge
	Features    []Feature
	// ByLink says that the method really deletes links. Each Edge then stands for a whole link,
	// with all its repeats and both its directions. Its weight may have any size, and is above 0
	// if the link supports the class. OfEdges and OfLinks go between the two kinds.
	ByLink bool
	// Shares is set by Shapley, and Search by Counterfactual and Subgraph.
	Shares *Shares
	Search *Search
}

// Masks is an explainer's result.
type Masks struct {
	Nodes           []Mask
	Method, Backend string
	// Warning, if not empty, says why the weights should be read with care.
	Warning string
}

// Of returns node v's mask, if v was explained.
func (m *Masks) Of(v int) (Mask, bool) {
	i := slices.IndexFunc(m.Nodes, func(mask Mask) bool { return mask.Node == v })
	if i < 0 {
		return Mask{}, false
	}
	return m.Nodes[i], true
}

// Top returns the masks cut to their k most important edges.
func (m *Masks) Top(k int) *Masks {
	return m.cut(func(edges []Edge) int { return min(max(k, 0), len(edges)) })
}

// Above returns the masks cut to the edges that weigh more than threshold.
func (m *Masks) Above(threshold float32) *Masks {
	return m.cut(func(edges []Edge) int {
		n, _ := slices.BinarySearchFunc(edges, threshold, func(e Edge, t float32) int { return cmp.Compare(t, e.Weight) })
		return n
	})
}

func (m *Masks) cut(length func([]Edge) int) *Masks {
	cut := *m
	cut.Nodes = slices.Clone(m.Nodes)
	for i, mask := range cut.Nodes {
		cut.Nodes[i].Edges = mask.Edges[:length(mask.Edges)]
	}
	return &cut
}

// Important returns the ends of all the edges that support a class, in ascending order.
func (m *Masks) Important() []int {
	var isEnd []bool
	for _, mask := range m.Nodes {
		for _, e := range mask.For() {
			for len(isEnd) <= int(max(e.Source, e.Target)) {
				isEnd = append(isEnd, false)
			}
			isEnd[e.Source], isEnd[e.Target] = true, true
		}
	}
	nodes := []int{}
	for v, end := range isEnd {
		if end {
			nodes = append(nodes, v)
		}
	}
	return nodes
}

// NumWeights returns the number of edges over all the masks.
func (m *Masks) NumWeights() (n int) {
	for _, mask := range m.Nodes {
		n += len(mask.Edges)
	}
	return n
}

// Links gives each of g's links in the mask the largest weight of its edges: its
// repeats, and both directions unless g is directed. A self-loop is no link.
func (m Mask) Links(g *graphs.Graph) map[graphs.Link]float32 {
	links := map[graphs.Link]float32{}
	for _, e := range m.Edges {
		l := g.Link(int(e.Source), int(e.Target))
		if weight, seen := links[l]; l.U != l.V && (!seen || e.Weight > weight) {
			links[l] = e.Weight
		}
	}
	return links
}

// weights returns those of g's edges, with their signs.
func (m Mask) weights(g *graphs.Graph) map[graphs.Edge]float32 {
	if m.ByLink {
		m.Edges = spreadOver(g, m.Edges)
	}
	weights := make(map[graphs.Edge]float32, len(m.Edges))
	for _, e := range m.Edges {
		weights[e.InGraph()] = e.Weight
	}
	return weights
}

// WriteCSV writes the rows node,source,target,weight in g's own ids. An id that
// a spreadsheet would run as a formula gets an apostrophe. A repeated edge has a
// row for each copy.
func (m *Masks) WriteCSV(w io.Writer, g *graphs.Graph) error {
	out := csv.NewWriter(w)
	id := func(v int) string { return table.Guard(g.ID(v)) }
	_ = out.Write([]string{"node", "source", "target", "weight"}) // a failed write surfaces in Error
	for _, mask := range m.Nodes {
		for _, e := range mask.Edges {
			weight := strconv.FormatFloat(float64(e.Weight), 'g', -1, 32)
			_ = out.Write([]string{id(mask.Node), id(int(e.Source)), id(int(e.Target)), weight})
		}
	}
	out.Flush()
	return out.Error()
}
