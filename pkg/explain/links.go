package explain

import (
	"slices"

	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// This file goes between the two kinds of mask: of edges, and of whole links.

// linkEdge gives a link a weight. It keeps the order of the link's ends.
func linkEdge(l graphs.Link, weight float32) Edge {
	return Edge{Source: int32(l.U), Target: int32(l.V), Weight: weight}
}

func (e Edge) ends() graphs.Link { return graphs.Link{U: int(e.Source), V: int(e.Target)} }

func linksOf(edges []Edge) []graphs.Link {
	links := make([]graphs.Link, len(edges))
	for i, e := range edges {
		links[i] = e.ends()
	}
	return links
}

// OfLinks returns the mask with each of g's links once, where its heaviest edge was.
// A self-loop is no link.
func (m Mask) OfLinks(g *graphs.Graph) Mask {
	if m.ByLink {
		return m
	}
	edges, seen := m.Edges, map[graphs.Link]bool{}
	m.Edges, m.ByLink = nil, true
	for _, e := range edges {
		if l := g.Link(int(e.Source), int(e.Target)); l.U != l.V && !seen[l] {
			m.Edges, seen[l] = append(m.Edges, linkEdge(e.ends(), e.Weight)), true
		}
	}
	return m
}

// OfEdges returns the mask as weights from 0 to 1 on g's edges, as PyG's metrics take it.
// A mask of links gives each link's weight, divided by the largest, to all its edges. It
// leaves out the links that count against the class, and any that g lacks.
func (m Mask) OfEdges(g *graphs.Graph) Mask {
	if !m.ByLink {
		return m
	}
	m.Edges, m.ByLink = spreadOver(g, m.For()), false
	divideByFirst(m.Edges)
	return m
}

// spreadOver gives each link's weight to all the edges that it has in g.
func spreadOver(g *graphs.Graph, links []Edge) (spread []Edge) {
	var edges []graphs.Edge
	for _, l := range links {
		if !g.Linked(int(l.Source), int(l.Target)) {
			continue
		}
		edges = g.AppendEdgesOf(edges[:0], l.ends())
		for _, e := range edges {
			spread = append(spread, NewEdge(e, l.Weight))
		}
	}
	return spread
}

// OfEdges is Mask.OfEdges for every node.
func (m *Masks) OfEdges(g *graphs.Graph) *Masks {
	converted := *m
	converted.Nodes = slices.Clone(m.Nodes)
	for i, mask := range m.Nodes {
		converted.Nodes[i] = mask.OfEdges(g)
	}
	return &converted
}

// For returns the edges that support the class, the strongest first.
func (m Mask) For() []Edge {
	if end := slices.IndexFunc(m.Edges, func(e Edge) bool { return e.Weight <= 0 }); end >= 0 {
		return m.Edges[:end]
	}
	return m.Edges
}

// Against returns a new list of the edges that count against the class, the strongest first.
func (m Mask) Against() (edges []Edge) {
	for _, e := range slices.Backward(m.Edges) {
		if e.Weight >= 0 {
			break
		}
		edges = append(edges, e)
	}
	return edges
}
