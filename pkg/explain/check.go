package explain

import (
	"context"
	"errors"
	"fmt"

	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// checkMasks refuses masks that are not of this model's graph, or that break
// Mask's contract, as those of a user's own explainer may.
func checkMasks(model *gnn.Binding, masks *Masks) error {
	if model.Model().Hops() == 0 {
		return gnn.ErrIgnoresMask
	}
	if masks == nil || len(masks.Nodes) == 0 {
		return errors.New("explain: there are no masks to judge")
	}
	g := model.Graph()
	if err := g.CheckNodes(masks.explained()); err != nil {
		return err
	}
	groups := inGroups(masks.Nodes)
	return device.Job{}.Each(context.Background(), len(groups), func(i int) error {
		for _, mask := range groups[i] {
			if problem := mask.problem(model); problem != "" {
				return fmt.Errorf("explain: the mask of node %s %s", g.ID(mask.Node), problem)
			}
		}
		return nil
	})
}

func (m Mask) problem(model *gnn.Binding) string {
	g, previous := model.Graph(), float32(1)
	if classes := model.Model().Classes(); m.Class < 0 || m.Class >= classes {
		return fmt.Sprintf("explains class %d, but the model has %d classes", m.Class, classes)
	}
	if m.ByLink {
		return m.linkProblem(g)
	}
	for _, e := range m.Edges {
		switch {
		case e.Target < 0 || int(e.Target) >= g.NumNodes() || g.EdgeID(e.InGraph()) == graphs.Absent:
			return fmt.Sprintf("has %s, which the graph lacks", e.name())
		case !(e.Weight >= 0 && e.Weight <= 1):
			return fmt.Sprintf("has the weight %v, which is not between 0 and 1", e.Weight)
		case e.Weight > previous:
			return "does not list its heaviest edges first"
		}
		previous = e.Weight
	}
	if g.HasRepeats() || g.NumSelfLoops() > 0 {
		return m.uncountedRepeat()
	}
	return ""
}

func (m Mask) linkProblem(g *graphs.Graph) string {
	for i, e := range m.Edges {
		u, v := int(e.Source), int(e.Target)
		switch {
		case min(u, v) < 0 || max(u, v) >= g.NumNodes() || u == v || m.Search == nil && !g.Linked(u, v):
			return fmt.Sprintf("has %s, which is no link of the graph", e.name())
		case !isFinite(e.Weight):
			return fmt.Sprintf("has the weight %v", e.Weight)
		case i > 0 && e.Weight > m.Edges[i-1].Weight:
			return "does not list its heaviest edges first"
		}
	}
	if len(m.Links(g)) < len(m.Edges) {
		return "is ByLink, but has a link twice"
	}
	return ""
}

// uncountedRepeat catches an explainer that leaves Copy at 0 on repeated edges.
func (m Mask) uncountedRepeat() (problem string) {
	seen := make(map[graphs.Edge]bool, len(m.Edges))
	for _, e := range m.Edges {
		if seen[e.InGraph()] {
			return fmt.Sprintf("has %s twice: tell repeated edges apart by Edge.Copy", e.name())
		}
		seen[e.InGraph()] = true
	}
	return ""
}

func (e Edge) name() string {
	if e.Copy != 0 {
		return fmt.Sprintf("copy %d of the edge %d to %d", e.Copy, e.Source, e.Target)
	}
	return fmt.Sprintf("the edge %d to %d", e.Source, e.Target)
}

// explained returns the masks' nodes.
func (m *Masks) explained() []int {
	nodes := make([]int, len(m.Nodes))
	for i, mask := range m.Nodes {
		nodes[i] = mask.Node
	}
	return nodes
}

func checkSparsity(sparsity float64) error {
	if !(sparsity >= 0 && sparsity <= 1) {
		return fmt.Errorf("explain: a sparsity is the share of edges dropped, from 0 to 1, not %v", sparsity)
	}
	return nil
}
