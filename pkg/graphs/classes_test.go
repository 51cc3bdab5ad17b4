package graphs_test

import (
	"slices"
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

func TestNodesKeepTheirClassesNamesInAModelsOrder(t *testing.T) {
	g := fx.Must(graphs.New(graphs.Data{Nodes: 3, Labels: []int{1, graphs.Unlabelled, 0}, Classes: []string{"ash", "yew"}}))
	if got := fx.Must(g.InClasses([]string{"yew", "elm", "ash"})).Labels(); !slices.Equal(got, []int{0, -1, 2}) || g.Labels()[0] != 1 {
		t.Errorf("got %v, and the original has %v", got, g.Labels())
	}
	_, err := g.InClasses([]string{"ash", "elm"})
	fx.Fails(t, err, `node 0 has the class "yew"`)
	_, err = g.InClasses([]string{"ash", "yew", "ash"})
	fx.Fails(t, err, `two classes have the name "ash"`)
}

func TestCleaningSurvivesEveryEdit(t *testing.T) {
	g := fx.Must(graphs.New(graphs.Data{Nodes: 3, Links: []graphs.Link{{V: 1}, {V: 1}, {U: 1, V: 1}}, IgnoredWeights: 2}))
	edited := fx.Must(g.Apply(g.Toggle([]graphs.Link{{U: 1, V: 2}})))
	for _, made := range []*graphs.Graph{g, edited, g.LargestComponent(), fx.Must(g.InClasses([]string{"a"}))} {
		if got := made.Cleaning().String(); got != "1 self-loops dropped, 1 repeats dropped, 1 links mirrored, 2 weights ignored" {
			t.Errorf("got %s", got)
		}
	}
}
