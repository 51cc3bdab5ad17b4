package graphs

import "slices"

// Draft is a graph's edges while they are being edited.
type Draft struct {
	graph   *Graph
	in, out *draftLists // the same for a cleaned graph
	edges   []Edge
}

// draftLists shares each node's list with the graph until it changes it.
type draftLists struct {
	of  [][]int
	own []bool
}

// Draft returns the graph's edges for editing, in O(nodes) time.
func (g *Graph) Draft() *Draft {
	view := func(list func(v int) []int) *draftLists {
		l := &draftLists{make([][]int, g.NumNodes()), make([]bool, g.NumNodes())}
		for v := range l.of {
			l.of[v] = list(v)
		}
		return l
	}
	d := &Draft{graph: g, in: view(g.Neighbours)}
	if d.out = d.in; !g.Reading().Cleans() {
		d.out = view(g.Out)
	}
	return d
}

// Neighbours is Graph.Neighbours for the edges as they are now. The list is valid
// until the next Toggle.
func (d *Draft) Neighbours(v int) []int { return d.in.of[v] }

// Out is Graph.Out, in the same way.
func (d *Draft) Out(v int) []int { return d.out.of[v] }

// Toggle deletes the pairs that are linked, and inserts the others. A link that
// is deleted and inserted again has its own edges back, repeats included.
func (d *Draft) Toggle(pairs []Link) {
	for _, l := range pairs {
		_, linked := slices.BinarySearch(d.in.of[l.V], l.U)
		d.edges = d.graph.AppendEdgesOf(d.edges[:0], l)
		for _, e := range d.edges {
			if d.in.change(e.Target, e.Source, linked); d.out != d.in {
				d.out.change(e.Source, e.Target, linked)
			}
		}
	}
}

// change takes u out of v's list once, or puts it in.
func (l *draftLists) change(v, u int, remove bool) {
	if !l.own[v] {
		l.of[v], l.own[v] = slices.Clone(l.of[v]), true
	}
	if i, _ := slices.BinarySearch(l.of[v], u); remove {
		l.of[v] = slices.Delete(l.of[v], i, i+1)
	} else {
		l.of[v] = slices.Insert(l.of[v], i, u)
	}
}
