package figure

import (
	"slices"

	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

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
