package figure

import (
	"fmt"
	"slices"

	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Edit draws a few flips, with a node that they act on and its neighbours.
type Edit struct {
	Graph *graphs.Graph
	Node  int
	Flips graphs.Flips
	Title string
}

func (e Edit) panels(k *key) (_ []panel, err error) {
	const mostNeighbours, mostFlips = 20, 40
	if e.Graph == nil || e.Flips.Total() > mostFlips {
		return nil, fmt.Errorf("figure: an Edit needs a graph, and draws %d flips at most", mostFlips)
	}
	g, part := e.Graph, excerpt{nodes: []int{e.Node}}
	n := Network{Ringed: []int{0}, Ring: "attacked node", Title: e.Title}
	for _, l := range e.Flips.Insert {
		n.Flips.Insert = append(n.Flips.Insert, part.link(l.U, l.V))
	}
	for _, l := range e.Flips.Delete {
		n.Flips.Delete = append(n.Flips.Delete, graphs.Link{U: part.place(l.U), V: part.place(l.V)})
	}
	around := slices.Concat(g.Neighbours(e.Node), g.Out(e.Node))
	slices.Sort(around)
	around = slices.DeleteFunc(slices.Compact(around), func(v int) bool { return v == e.Node })
	for _, v := range around[:min(len(around), mostNeighbours)] {
		part.place(v)
	}
	if e.Flips.Total() == 0 {
		n.Title += "\n(no flips)"
	}
	if len(around) > mostNeighbours {
		n.Title += fmt.Sprintf("\n(some of its %d neighbours)", len(around))
	}
	for _, v := range part.nodes {
		for _, u := range g.Neighbours(v) {
			if slices.Contains(part.nodes, u) {
				part.link(u, v)
			}
		}
	}
	if n.Graph, err = part.of(g); err != nil {
		return nil, err
	}
	return n.panel(k, true), nil
}
