package graphs

import "slices"

// Flips is an edit of a graph's links. Deleting a link removes all its edges.
// Inserting one adds an Absent edge, and its reverse unless the graph is directed.
type Flips struct{ Insert, Delete []Link }

// Total returns the number of links inserted or deleted. Budgets count this.
func (f Flips) Total() int { return len(f.Insert) + len(f.Delete) }

// Net returns the change in the number of links.
func (f Flips) Net() int { return len(f.Insert) - len(f.Delete) }

// Toggle returns the flips that delete the pairs that are linked and insert
// the others, in ascending order.
func (g *Graph) Toggle(pairs []Link) Flips {
	var f Flips
	for _, l := range pairs {
		if g.Linked(l.U, l.V) {
			f.Delete = append(f.Delete, g.Link(l.U, l.V))
		} else {
			f.Insert = append(f.Insert, g.Link(l.U, l.V))
		}
	}
	slices.SortFunc(f.Insert, Link.Compare)
	slices.SortFunc(f.Delete, Link.Compare)
	return f
}

// Apply returns the edited graph, which shares g's features and labels. Its list
// of links keeps its order, and ends in the insertions. It is an error to flip a
// self-loop or one pair twice, to insert a link that is there, or to delete one
// that is not.
func (g *Graph) Apply(f Flips) (*Graph, error) {
	flipped := make(map[Link]bool, f.Total())
	for i, l := range slices.Concat(f.Insert, f.Delete) {
		if err := g.checkFlip(l, i < len(f.Insert), flipped[g.Link(l.U, l.V)]); err != nil {
			return nil, err
		}
		flipped[g.Link(l.U, l.V)] = true
	}
	var inserted []pair
	for _, e := range g.appendEdgesOfAll(nil, f.Insert) {
		inserted = append(inserted, pair{int32(e.Source), int32(e.Target)})
	}
	deleted := g.isAmong(f.Delete)
	edited := *g
	edited.list = g.list.edited(func(p pair) (pair, bool) { return p, !deleted(int(p.source), int(p.target)) }, inserted)
	edited.connect()
	edited.cleaning = g.cleaning
	return &edited, nil
}

// EdgesAfter lists the edges of the edited graph, without building it or
// checking the flips. The insertions come last.
func (g *Graph) EdgesAfter(f Flips) []Edge {
	deleted := g.isAmong(f.Delete)
	kept := slices.DeleteFunc(g.Edges(), func(e Edge) bool { return deleted(e.Source, e.Target) })
	return g.appendEdgesOfAll(kept, f.Insert)
}

func (g *Graph) appendEdgesOfAll(edges []Edge, links []Link) []Edge {
	for _, l := range links {
		edges = g.AppendEdgesOf(edges, l)
	}
	return edges
}

// isAmong returns a test for whether an edge from u to v is part of one of the links.
func (g *Graph) isAmong(links []Link) func(u, v int) bool {
	set, isEnd := make(map[Link]bool, len(links)), make([]bool, g.NumNodes()) // which spares most edges the map
	for _, l := range links {
		set[g.Link(l.U, l.V)], isEnd[l.U], isEnd[l.V] = true, true, true
	}
	return func(u, v int) bool { return isEnd[u] && isEnd[v] && set[g.Link(u, v)] }
}

func (g *Graph) checkFlip(l Link, insert, repeated bool) error {
	if min(l.U, l.V) < 0 || max(l.U, l.V) >= g.NumNodes() {
		return invalid("flip %d-%d names a node outside 0 to %d", l.U, l.V, g.NumNodes()-1)
	}
	var problem string
	switch linked := g.Linked(l.U, l.V); {
	case l.U == l.V:
		problem = "is a self-loop"
	case repeated:
		problem = "is flipped twice"
	case insert && linked:
		problem = "cannot be inserted: it is already in the graph"
	case !insert && !linked:
		problem = "cannot be deleted: it is not in the graph"
	default:
		return nil
	}
	return invalid("link %s-%s %s", g.ID(l.U), g.ID(l.V), problem)
}
