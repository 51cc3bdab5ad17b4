package answers

import (
	"context"
	"fmt"
	"slices"

	"github.com/gnnprobe/gnnprobe/kernelext/explorer"
	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

// MostSearched is the most nodes of a Page that get counterfactuals, which take far longer than the rest.
const MostSearched = 5000

// Page returns an explorer with an entry for each of the masks.
func Page(ctx context.Context, masks lab.Masks) (page explorer.Page, _ error) {
	explained, err := masks.Load(ctx)
	if err != nil {
		return page, err
	}
	model, err := masks.Model().Load(ctx)
	if err != nil {
		return page, err
	}
	load := Load
	if len(explained.Nodes) > MostSearched {
		load = withoutSearch
	}
	all, err := load(ctx, masks)
	if err != nil {
		return page, err
	}
	g := model.Graph()
	page = explorer.Page{
		Title: fmt.Sprintf("%s on %s, explained by %s", gnn.Name(model.Model().Architecture()), g.Name(), explained.Method),
		About: about(all, explained.Warning), Noun: "node",
		Entry: func(i int) ([]explorer.Part, error) { return all[i].entry() },
	}
	for _, a := range all {
		page.IDs = append(page.IDs, g.ID(a.Node))
	}
	return page, nil
}

func about(all []Answer, warning string) []string {
	g := all[0].Why.Graph
	paragraphs := []string{
		fmt.Sprintf("This page has %d of the graph's %d nodes. An id that is shown in blue leads to that node's entry.", len(all), g.NumNodes()),
		"A confidence is the model's probability for the class explained. Each one without some links was computed " +
			"with those links really deleted. A counterfactual is the fewest links found that change the class.",
		"A weight is on its method's own scale. By default, that of Deletion is how far the class's log-odds fall without the link.",
	}
	if all[0].Counterfactual == nil {
		paragraphs = append(paragraphs, fmt.Sprintf("A page of over %d nodes has no counterfactuals, unless they are its method.", MostSearched))
	}
	if warning != "" {
		paragraphs = append(paragraphs, "Note: "+warning+".")
	}
	return append(paragraphs, "The graph's SHA-256 is "+g.Checksum()+".")
}

// entry has the pictures after the first sentence, and the neighbours last.
func (a Answer) entry() ([]explorer.Part, error) {
	sketches, err := a.sketches()
	if err != nil {
		return nil, err
	}
	parts, g := slices.Insert(a.Words(), 1, explorer.Part{Pictures: sketches}), a.Why.Graph
	if !g.Directed() {
		return append(parts, a.neighbours("Neighbours", g.Neighbours(a.Node))), nil
	}
	return append(parts, a.neighbours("Edges come from", g.Neighbours(a.Node)), a.neighbours("Edges lead to", g.Out(a.Node))), nil
}

// neighbours lists nodes, which ascend, each once.
func (a Answer) neighbours(heading string, nodes []int) explorer.Part {
	if len(nodes) == 0 {
		return explorer.Part{Text: say("%s: none.", heading)}
	}
	text, joint := say("%s", heading), ": "
	for _, v := range slices.Compact(slices.Clone(nodes)) {
		text, joint = append(text, explorer.Span{Text: joint}, a.node(v)), ", "
	}
	return explorer.Part{Text: append(text, say(".")...)}
}
