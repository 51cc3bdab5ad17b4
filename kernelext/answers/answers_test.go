package answers_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/kernelext/answers"
	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// club has two teams. Eve looks a little like the blue one, but her two friends are red. Flo has no friends.
func club(r graphs.Reading, eve string) lab.Model {
	g := fx.Must(graphs.New(graphs.Data{
		Name: "club", Nodes: 6, IDs: []string{"Ann", "Bo", "Cy", "Di", eve, "Flo"}, Reading: r,
		Links:    []graphs.Link{{U: 0, V: 1}, {U: 2, V: 3}, {U: 0, V: 4}, {U: 1, V: 4}},
		Features: fx.Must(graphs.DenseFeatures([][]float32{{1, 0}, {0.9, 0.1}, {0, 1}, {0, 1}, {0.2, 0.8}, {0, 1}})),
		Labels:   []int{0, 0, 1, 1, graphs.Unlabelled, 0}, Classes: []string{"red", "blue"}, Split: graphs.Split{Train: []int{0, 1, 2, 3}},
	}))
	return lab.Train(lab.New(lab.Config{}).Graph(g), gnn.GCN{})
}

func ExampleLoad() {
	masks := lab.Explain(club(graphs.Reading{}, "Eve"), explain.Deletion{}, 4)
	eve := fx.Must(answers.Load(context.Background(), masks))[0]
	deletions, _ := eve.Edits()
	fmt.Println(eve.Why.Graph.ClassName(eve.Predicted), len(deletions), eve.Counterfactual.Mask.Search.Proved)
	// Output: red 2 true
}

func TestAnAnswerInWords(t *testing.T) {
	model, directed := club(graphs.Reading{}, "Eve"), club(graphs.Reading{Directed: true}, "E\x1b[2Jve")
	const cy, eve, flo = 2, 4, 5
	for _, c := range []struct {
		masks      lab.Masks
		has, lacks string
	}{
		{lab.Explain(model, explain.Deletion{}, eve), "Node Eve is put in class red, with confidence|Ann – Eve|Bo – Eve|" +
			"Counterfactual (2 links, proved minimal): delete|then put in class blue|moves to class blue|of 8 draws", "true class"},
		{lab.Explain(model, explain.Deletion{}, flo), "Its true class is red|gives no link a weight|its features decide", "Faithfulness"},
		{lab.Explain(model, explain.Deletion{Labels: gnn.Class("blue")}, eve), "explains class blue|against|then put in class blue", "No counter"},
		{lab.Explain(model, explain.Deletion{Labels: gnn.Class("red")}, cy), "That is its true class|No counterfactual", "Counterfactual ("},
		{lab.Explain(model, explain.Counterfactual{Most: 1}, eve), "No counterfactual: none found", "Ann"},
		{lab.Explain(model, explain.Counterfactual{Insertions: true}, flo), "insert |then put in class red", "delete"},
		{lab.Explain(model, explain.Subgraph{}, eve), "Subgraph (1 link, proved minimal)|Counterfactual (2 links", "weight"},
		{lab.Explain(model, explain.GNNExplainer{}, eve), "by GNNExplainer|do not tell for from against|Faithfulness", "counts"},
		{lab.Explain(directed, explain.Deletion{}, eve), `Ann → E\x1b[2Jve|Node E\x1b[2Jve`, "\x1b"},
	} {
		text := fx.Must(answers.Load(t.Context(), c.masks))[0].String()
		for piece := range strings.SplitSeq(c.has, "|") {
			if !strings.Contains(text, piece) || strings.Contains(text, c.lacks) {
				t.Errorf("want %q and no %q in\n%s", piece, c.lacks, text)
			}
		}
	}
}

func TestEachCounterfactualIsForTheClassExplained(t *testing.T) {
	g, _ := fx.Small()
	model, found := lab.Train(lab.New(lab.Config{}).Graph(g), gnn.GCN{}), map[bool]int{}
	masks := lab.Explain(model, explain.Deletion{Labels: gnn.Class(g.ClassName(1))}).Only(g.Nodes()[10:30]...)
	for i, a := range fx.Must(answers.Load(t.Context(), masks)) {
		deletions, _ := a.Edits()
		var flips graphs.Flips
		for _, e := range deletions {
			flips.Delete = append(flips.Delete, g.Link(int(e.Source), int(e.Target)))
		}
		then := fx.Must(fx.Must(model.Get().Apply(flips)).Predict(device.Job{})).Labels()[a.Node]
		if isFound := a.Counterfactual.Mask.Search.Finding == explain.Found; a.Node != 10+i || isFound != ((then == 1) != (a.Predicted == 1)) {
			t.Errorf("node %d goes from class %d to %d by %+v", a.Node, a.Predicted, then, a.Counterfactual.Mask)
		} else if isFound {
			found[then == 1]++
		}
	}
	if len(found) != 2 {
		t.Errorf("no node gains the class, or none loses it: %v", found)
	}
}

func TestALargePageHasNoCounterfactualsAndSaysSo(t *testing.T) {
	g := fx.Tangled(answers.MostSearched+1, graphs.Reading{}, 1)
	model := lab.Train(lab.New(lab.Config{}).Graph(g), gnn.GCN{}).With(gnn.Training{Epochs: 1})
	masks := lab.Explain(model, explain.Deletion{TopK: 1, Reach: 1})
	for masks, isLarge := range map[*lab.Masks]bool{&masks: true, new(masks.Only(7, 3, 7)): false} {
		page := fx.Must(answers.Page(t.Context(), *masks))
		entry, about := strings.ToLower(fmt.Sprint(fx.Must(page.Entry(0)))), strings.Join(page.About, " ")
		if strings.Contains(entry, "counterfactual") == isLarge || strings.Contains(about, "no counterfactuals") != isLarge ||
			!isLarge && !slices.Equal(page.IDs, []string{"7", "3"}) {
			t.Errorf("a page of %d nodes says %s", len(page.IDs), about)
		}
	}
}
