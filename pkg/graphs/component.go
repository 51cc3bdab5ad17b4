package graphs

import (
	"fmt"
	"slices"
)

// LargestComponent returns the graph on its largest set of connected nodes: the
// earliest, if several are as large. The nodes keep their order, their ids and
// their part of the split, and features that are the identity matrix stay so.
// It takes O(nodes + links log degree) time.
func (g *Graph) LargestComponent() *Graph {
	var kept []int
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
	part := g.induced(kept)
	part.data.Notes = append(slices.Clone(g.Notes()),
		fmt.Sprintf("the largest component is kept: %d of %d nodes, and %d of %d links", len(kept), g.NumNodes(), part.NumLinks(), g.NumLinks()))
	return part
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
	var links []Link
	for l := range g.Links() {
		if place[l.U] >= 0 {
			links = append(links, Link{place[l.U], place[l.V]})
		}
	}
	part := &Graph{data: d}
	part.connect(links)
	part.cleaning = g.cleaning
	return part
}
