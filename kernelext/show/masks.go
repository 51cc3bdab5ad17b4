package show

import (
	"context"
	"fmt"
	"slices"

	"github.com/gnnprobe/gnnprobe/kernelext/answers"
	"github.com/gnnprobe/gnnprobe/kernelext/figure"
	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/kernelext/tidy"
	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Neighbourhood shows the explanations of some nodes, each as a graph, and then
// a table of their top edges. The default is the first two nodes that were
// explained. Save writes the figure.
func Neighbourhood(masks lab.Masks, nodes ...int) Shown {
	some := chosen(masks, nodes)
	var charts []figure.Chart
	for _, picture := range lab.Must(answers.Pictures(context.Background(), some)) {
		charts = append(charts, picture)
	}
	noteWarning(masks)
	shown := Grid(2, charts...)
	if t := topEdges(masks.Model().Data().Get(), some.Get().Nodes); len(t.Rows()) > 0 {
		Table(t)
	}
	return shown
}

func noteWarning(masks lab.Masks) {
	if warning := masks.Get().Warning; warning != "" {
		Text("Note: %s.", warning)
	}
}

func topEdges(g *graphs.Graph, masks []explain.Mask) *tidy.Table {
	const most = 5
	columns := []string{"explained node", "source", "target", "source's true class", "weight"}
	t := tidy.New(append(slices.Clip(columns), "repeat")...)
	for _, mask := range masks {
		for _, e := range mask.Edges[:min(most, len(mask.Edges))] {
			class := "no label"
			if label := g.Labels()[e.Source]; label != graphs.Unlabelled {
				class = g.ClassName(label)
			}
			t.Add(g.ID(mask.Node), g.ID(int(e.Source)), g.ID(int(e.Target)), class, e.Weight, int(e.Copy))
		}
	}
	caption := fmt.Sprintf("The heaviest edges of each explanation, %d at most. Weights run from 0 to 1.", most)
	if slices.ContainsFunc(masks, func(m explain.Mask) bool { return m.ByLink }) {
		caption = fmt.Sprintf("The first links of each explanation, %d at most. A weight below 0 counts against the class.", most)
	}
	if slices.ContainsFunc(t.Floats("repeat"), func(repeat float64) bool { return repeat > 0 }) {
		return t.Caption(caption + " Edges with the same ends are numbered from 0, as they were listed.")
	}
	return t.Select(columns...).Caption(caption)
}

// Features shows the most important features of some nodes, each as a chart. The
// default is as in Neighbourhood. The explainer must have been asked for a feature mask.
func Features(masks lab.Masks, nodes ...int) Shown {
	var charts []figure.Chart
	for _, mask := range chosen(masks, nodes).Get().Nodes {
		charts = append(charts, figure.Features{Graph: masks.Model().Data().Get(), Mask: mask})
	}
	return Figure(charts...)
}

// chosen returns the masks of some nodes or, without any, of the first two.
func chosen(masks lab.Masks, nodes []int) lab.Masks {
	if all := masks.Get().Nodes; len(nodes) == 0 {
		for _, mask := range all[:min(2, len(all))] {
			nodes = append(nodes, mask.Node)
		}
	}
	return masks.Only(nodes...)
}
