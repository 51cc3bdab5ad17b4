package graphs

import "slices"

// Draft is a graph's links while they are being edited. It shares each list of
// neighbours with the graph until it changes it.
type Draft struct {
	neighbours [][]int
	own        []bool
}

// Draft returns the graph's links for editing, in O(nodes) time.
func (g *Graph) Draft() *Draft {
	d := &Draft{make([][]int, g.NumNodes()), make([]bool, g.NumNodes())}
	for v := range d.neighbours {
		d.neighbours[v] = g.Neighbours(v)
	}
	return d
}

// Neighbours returns v's neighbours in ascending order, until the next Toggle.
func (d *Draft) Neighbours(v int) []int { return d.neighbours[v] }

// Toggle deletes the pairs that are linked, and inserts the others.
func (d *Draft) Toggle(pairs []Link) {
	for _, l := range pairs {
		d.toggle(l.U, l.V)
		d.toggle(l.V, l.U)
	}
}

func (d *Draft) toggle(u, v int) {
	if !d.own[u] {
		d.neighbours[u], d.own[u] = slices.Clone(d.neighbours[u]), true
	}
	if i, linked := slices.BinarySearch(d.neighbours[u], v); linked {
		d.neighbours[u] = slices.Delete(d.neighbours[u], i, i+1)
	} else {
		d.neighbours[u] = slices.Insert(d.neighbours[u], i, v)
	}
}
