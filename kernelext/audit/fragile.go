package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gnnprobe/gnnprobe/kernelext/answers"
	"github.com/gnnprobe/gnnprobe/kernelext/figure"
	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/kernelext/tidy"
	"github.com/gnnprobe/gnnprobe/pkg/attack"
	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

const (
	nodesTried, nodesDrawn = 10, 4
	flipsForOneNode        = 5
)

// breakage is how one node can be broken.
type breakage struct {
	node, class int // the class that it is then put in
	flips       graphs.Flips
}

func (a *auditor) fragileNodes(ctx context.Context) error {
	clean, err := a.Model.LoadPrediction(ctx)
	if err != nil {
		return err
	}
	g, predicted := a.graph, clean.Labels()
	margin := func(v int) float32 { return gnn.Margin(clean.Row(v), predicted[v]) }
	right, which := slices.Clone(a.targets), "the targets"
	if a.Worst.Labelled() {
		right = slices.DeleteFunc(right, func(v int) bool { return predicted[v] != g.Labels()[v] })
		which += " that the model gets right"
	}
	slices.SortStableFunc(right, func(u, v int) int { return cmp.Compare(margin(u), margin(v)) })
	right = right[:min(len(right), nodesTried)]
	found, err := a.breakEach(ctx, right)
	if err != nil {
		return err
	}
	a.heading("The most fragile nodes")
	a.say("Of %s, the %d with the narrowest margin between their two highest logits were attacked one at a time, "+
		"by a search for the fewest flips. %d changed class with %d flips or fewer.",
		which, len(right), len(found), flipsForOneNode)
	if len(found) == 0 {
		return nil
	}
	t, degrees := tidy.New("node", "degree", "class", "margin", "then put in", "flips"), attack.Degrees(g)
	for _, b := range found {
		t.Add(g.ID(b.node), int(degrees[b.node]), g.ClassName(predicted[b.node]), float64(margin(b.node)),
			g.ClassName(b.class), describe(g, b.flips))
	}
	a.table(t.Unit("logits", "margin"), "The nodes that changed class, those with the fewest flips first.")
	return a.drawBreakages(ctx, found[:min(len(found), nodesDrawn)])
}

// breakEach returns the nodes that break, those with the fewest flips first.
func (a *auditor) breakEach(ctx context.Context, nodes []int) (found []breakage, _ error) {
	search := attack.Search{Budget: attack.BudgetOf(min(flipsForOneNode, a.graph.NumLinks()), a.graph)}
	for _, v := range nodes {
		threat := a.Threat
		threat.Targets = []int{v}
		r, err := a.attack(ctx, search, threat)
		if err != nil {
			return nil, err
		}
		if r.Changed == 0 {
			continue
		}
		after, err := r.outcome.Model().LoadPrediction(ctx)
		if err != nil {
			return nil, err
		}
		found = append(found, breakage{v, after.Labels()[v], r.Flips})
	}
	slices.SortStableFunc(found, func(a, b breakage) int { return a.flips.Total() - b.flips.Total() })
	return found, nil
}

func (a *auditor) drawBreakages(ctx context.Context, found []breakage) error {
	var nodes []int
	for _, b := range found {
		nodes = append(nodes, b.node)
	}
	pictures, err := answers.Pictures(ctx, lab.Explain(a.Model, explain.Deletion{}, nodes...))
	if err != nil {
		return err
	}
	a.say("On the left are the links that count most for and against each node's class, weighed by how far " +
		"the class's log-odds fall when the link is deleted. On the right are the flips that break the node.")
	if a.Worst.Labelled() {
		a.say("Colours are the true classes.")
	}
	for i, b := range found {
		title := fmt.Sprintf("What puts it in class %s", a.graph.ClassName(b.class))
		a.draw(2, pictures[i], figure.Edit{Graph: a.graph, Node: b.node, Flips: b.flips, Title: title})
	}
	return nil
}

func describe(g *graphs.Graph, flips graphs.Flips) string {
	joint := "–"
	if g.Directed() {
		joint = "→"
	}
	var parts []string
	for _, l := range flips.Insert {
		parts = append(parts, fmt.Sprintf("insert %s %s %s", g.ID(l.U), joint, g.ID(l.V)))
	}
	for _, l := range flips.Delete {
		parts = append(parts, fmt.Sprintf("delete %s %s %s", g.ID(l.U), joint, g.ID(l.V)))
	}
	return strings.Join(parts, ", ")
}
