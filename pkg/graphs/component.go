package graphs

import (
	"fmt"
	"slices"
)

// LargestComponent returns the graph on the nodes of LargestComponentNodes. They
// keep their order, their ids and their part of the split, and features that are
// the identity matrix stay so. It takes O(nodes + links log degree) time.
func (g *Graph) LargestComponent() *Graph {
	part := g.induced(g.LargestComponentNodes())
	note := fmt.Sprintf("the largest component is kept: %d of %d nodes", part.NumNodes(), g.NumNodes())
	part.data.Notes = append(slices.Clone(g.data.Notes), note)
	return part
}

// LargestComponentNodes returns the largest set of nodes that are connected, in
// whichever direction, in ascending order: the earliest, if several are as large.
// They are the same under every reading, since a link of weight 0 never connects.
func (g *Graph) LargestComponentNodes() (kept []int) {
	g, _ = g.ReadAs(Reading{}) // which asks for nothing that could be missing
	walker, seen := g.Walker(), make([]bool, g.NumNodes())
	for v := range seen {
		if seen[v] {
			continue
		}
		component := walker.Within(v, g.NumNodes())
		for _, u := range component {
			seen[u] = true
		}
		if len(component) > len(kept) {
			kept = slices.Sorted(slices.Values(component))
		}
	}
	return kept
}

// NoNode returns the error for an id that the graph lacks. It says so if
// LargestComponent dropped the node.
func (g *Graph) NoNode(id string) error {
	switch {
	case slices.Contains(g.dropped, id):
		return fmt.Errorf("node %q of %s was dropped, since it is outside the largest component", id, g.Name())
	case g.data.IDs == nil:
		return fmt.Errorf("%s has no node %q: its nodes are 0 to %d", g.Name(), id, g.NumNodes()-1)
	}
	return fmt.Errorf("%s has no node %q", g.Name(), id)
}

// induced returns the graph on some nodes, which no link may leave.
func (g *Graph) induced(nodes []int) *Graph {
	d := g.data
	d.Nodes, d.Features, d.Labels, d.IDs = len(nodes), d.Features.Select(nodes), make([]int, len(nodes)), make([]string, len(nodes))
	place := slices.Repeat([]int{-1}, g.NumNodes())
	for i, v := range nodes {
		place[v], d.Labels[i], d.IDs[i] = i, g.Labels()[v], g.ID(v)
	}
	if g.Features().isIdentity() {
		d.Features, d.FeatureNames = identity(len(nodes)), d.IDs
	}
	renumbered := func(list []int) (kept []int) {
		for _, v := range list {
			if place[v] >= 0 {
				kept = append(kept, place[v])
			}
		}
		return kept
	}
	d.Split = Split{renumbered(d.Split.Train), renumbered(d.Split.Val), renumbered(d.Split.Test)}
	list := g.list.edited(func(p pair) (pair, bool) {
		p = pair{int32(place[p.source]), int32(place[p.target])}
		return p, min(p.source, p.target) >= 0
	}, nil)
	part := &Graph{data: d, list: list, dropped: slices.Clone(g.dropped)}
	for v, kept := range place {
		if kept < 0 {
			part.dropped = append(part.dropped, g.ID(v))
		}
	}
	part.connect()
	part.cleaning = g.cleaning
	return part
}
