package figure

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Explanation draws one node's mask: its edges as arrows, and nothing else.
type Explanation struct {
	Graph *graphs.Graph
	Mask  explain.Mask
	// Most is the number of edges drawn, the heaviest first. The default is 40.
	Most int
	// Title, if set, is a line above the one that names the node and its class.
	Title string
}

func (e Explanation) panels(k *key) (_ []panel, err error) {
	if e.Graph == nil || e.Most < 0 || e.Most >= MaxNetworkNodes/2 {
		return nil, errors.New("figure: an Explanation needs a graph, and draws fewer than 100 edges")
	}
	g, part := e.Graph, excerpt{nodes: []int{e.Mask.Node}}
	n := Network{Ringed: []int{0}, Ring: "explained node"}
	for _, edge := range e.Mask.Edges[:min(cmp.Or(e.Most, 40), len(e.Mask.Edges))] {
		l := part.link(int(edge.Source), int(edge.Target))
		n.Arrows = append(n.Arrows, explain.Edge{Source: int32(l.U), Target: int32(l.V), Weight: edge.Weight})
	}
	if n.Graph, err = part.of(g); err != nil {
		return nil, err
	}
	const mostLetters = 40
	node, class := k.brief(g.ID(e.Mask.Node), mostLetters), k.brief(g.ClassName(e.Mask.Class), mostLetters)
	n.Title = strings.TrimSpace(fmt.Sprintf("%s\nWhy node %s is put in class %s", e.Title, node, class))
	switch {
	case g.Degree(e.Mask.Node) == 0 && g.Directed():
		n.Title += "\n(no edge leads to it)"
	case g.Degree(e.Mask.Node) == 0:
		n.Title += "\n(it has no links)"
	case len(n.Arrows) == 0:
		n.Title += "\n(its mask has no edges)"
	case len(n.Arrows) < len(e.Mask.Edges):
		n.Title += fmt.Sprintf("\n(top %d of %d edges)", len(n.Arrows), len(e.Mask.Edges))
	}
	return n.panel(k, false), nil
}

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

// excerpt is a few nodes of a graph, numbered as they are met, and links between them.
type excerpt struct {
	nodes []int
	links []graphs.Link
}

func (e *excerpt) place(v int) int {
	if !slices.Contains(e.nodes, v) {
		e.nodes = append(e.nodes, v)
	}
	return slices.Index(e.nodes, v)
}

func (e *excerpt) link(u, v int) graphs.Link {
	l := graphs.Link{U: e.place(u), V: e.place(v)}
	e.links = append(e.links, l)
	return l
}

func (e *excerpt) of(g *graphs.Graph) (*graphs.Graph, error) {
	d := graphs.Data{Nodes: len(e.nodes), Links: e.links, Classes: g.Classes()}
	d.Reading = graphs.Reading{Directed: g.Directed(), Uncleaned: !g.Reading().Cleans()}
	for _, v := range e.nodes {
		d.IDs, d.Labels = append(d.IDs, g.ID(v)), append(d.Labels, g.Labels()[v])
	}
	return graphs.New(d)
}
