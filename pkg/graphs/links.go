package graphs

import (
	"cmp"
	"iter"
)

// Link joins nodes U and V. In a directed graph it leads from U to V. In any
// other, the links that a Graph returns have U < V.
type Link struct{ U, V int }

// Ordered returns the link with its smaller node first. Where the graph may be
// directed, use Graph.Link.
func (l Link) Ordered() Link { return Link{min(l.U, l.V), max(l.U, l.V)} }

// Compare orders links by their first node, then their second.
func (l Link) Compare(m Link) int { return cmp.Or(cmp.Compare(l.U, m.U), cmp.Compare(l.V, m.V)) }

// Link returns the link that an edge from u to v is part of, in the one form
// that the graph's methods return. The graph need not have it.
func (g *Graph) Link(u, v int) Link {
	if g.Directed() {
		return Link{u, v}
	}
	return Link{u, v}.Ordered()
}

// NumLinks returns the number of links. Repeats count once, and self-loops not at all.
func (g *Graph) NumLinks() int { return g.links }

// Linked reports whether an edge leads from u to v.
func (g *Graph) Linked(u, v int) bool { return g.Rank(v, u) >= 0 }

// Links yields each link once, in ascending order.
func (g *Graph) Links() iter.Seq[Link] {
	return func(yield func(Link) bool) {
		directed := g.Directed()
		for u := range g.NumNodes() {
			previous := u
			for _, v := range g.Out(u) {
				if v != previous && (u < v || directed && u != v) && !yield(Link{u, v}) {
					return
				}
				previous = v
			}
		}
	}
}

// EdgesOf returns the edges that flipping a link acts on: all those that it has,
// repeats included, or else the one or two that inserting it adds.
func (g *Graph) EdgesOf(l Link) []Edge { return g.AppendEdgesOf(nil, l) }

// AppendEdgesOf appends EdgesOf(l) to edges.
func (g *Graph) AppendEdgesOf(edges []Edge, l Link) []Edge {
	if edges = g.appendCopies(edges, l.U, l.V); !g.Directed() {
		edges = g.appendCopies(edges, l.V, l.U)
	}
	return edges
}

func (g *Graph) appendCopies(edges []Edge, source, target int) []Edge {
	edges = append(edges, Edge{source, target, 0})
	for e := (Edge{source, target, 1}); g.HasRepeats() && g.EdgeID(e) != Absent; e.Copy++ {
		edges = append(edges, e)
	}
	return edges
}
