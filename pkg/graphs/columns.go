package graphs

import "slices"

// SelectFeatures returns the graph with the given columns of its features, in
// that order and under those names. A negative column is all zeros.
func (g *Graph) SelectFeatures(columns []int, names []string) *Graph {
	old := g.Features()
	place := slices.Repeat([]int32{-1}, old.width)
	for i, c := range columns {
		if c >= 0 {
			place[c] = int32(i)
		}
	}
	x := &Features{width: len(columns), offsets: make([]int, 1, old.Rows()+1)}
	for v := range old.Rows() {
		from, values := old.Row(v)
		for i, c := range from {
			if place[c] >= 0 {
				x.columns, x.values = append(x.columns, place[c]), append(x.values, values[i])
			}
		}
		x.offsets = append(x.offsets, len(x.values))
	}
	selected := *g
	selected.data.Features, selected.data.FeatureNames = x, slices.Clone(names)
	return &selected
}

// WithoutFeatures returns the graph as if it had been given none: each node has
// a feature of its own, named by its id.
func (g *Graph) WithoutFeatures() *Graph {
	bare := *g
	bare.data.Features, bare.data.FeatureNames = identity(g.NumNodes()), make([]string, g.NumNodes())
	for v := range g.NumNodes() {
		bare.data.FeatureNames[v] = g.ID(v)
	}
	return &bare
}

// WithClassNames returns the graph with other names for its classes, and with
// more classes if there are more names. Each node keeps its class's number.
func (g *Graph) WithClassNames(names []string) *Graph {
	renamed := *g
	renamed.data.Classes = slices.Concat(names, g.Classes()[min(len(names), len(g.Classes())):])
	return &renamed
}
