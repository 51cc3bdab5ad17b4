package graphs

import (
	"cmp"
	"slices"
)

// Flips is an edit of a graph's links.
type Flips struct{ Insert, Delete []Link }

// Total returns the number of links inserted or deleted. Budgets count this.
func (f Flips) Total() int { return len(f.Insert) + len(f.Delete) }

// Net returns the change in the number of links.
func (f Flips) Net() int { return len(f.Insert) - len(f.Delete) }

// Compare orders links by their first node, then their second.
func (l Link) Compare(m Link) int { return cmp.Or(cmp.Compare(l.U, m.U), cmp.Compare(l.V, m.V)) }

// Toggle returns the flips that delete the pairs that are linked and insert
// the others, in ascending order.
func (g *Graph) Toggle(pairs []Link) Flips {
	var f Flips
	for _, l := range pairs {
		if g.Linked(l.U, l.V) {
			f.Delete = append(f.Delete, l.Ordered())
		} else {
			f.Insert = append(f.Insert, l.Ordered())
		}
	}
	slices.SortFunc(f.Insert, Link.Compare)
	slices.SortFunc(f.Delete, Link.Compare)
	return f
}

// Apply returns the edited graph, which shares g's features and labels. It is
// an error to flip a self-loop or one pair twice, to insert a link that is
// there, or to delete one that is not.
func (g *Graph) Apply(f Flips) (*Graph, error) {
	flipped := make(map[Link]bool, f.Total())
	for i, l := range slices.Concat(f.Insert, f.Delete) {
		if err := g.checkFlip(l, i < len(f.Insert), flipped[l.Ordered()]); err != nil {
			return nil, err
		}
		flipped[l.Ordered()] = true
	}
	edited := &Graph{data: g.data, dropped: g.dropped}
	edited.connect(g.LinksAfter(f))
	edited.cleaning = g.cleaning
	return edited, nil
}

// LinksAfter lists the links of the edited graph, without building it or
// checking the flips. The insertions come last.
func (g *Graph) LinksAfter(f Flips) []Link {
	deleted := make(map[Link]bool, len(f.Delete))
	for _, l := range f.Delete {
		deleted[l.Ordered()] = true
	}
	links := slices.AppendSeq(make([]Link, 0, g.NumLinks()+len(f.Insert)), g.Links())
	return append(slices.DeleteFunc(links, func(l Link) bool { return deleted[l] }), f.Insert...)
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
