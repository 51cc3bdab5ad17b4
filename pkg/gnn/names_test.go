package gnn_test

import (
	"slices"
	"strings"
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// withClasses returns a graph with one node of each class, and one without a label.
func withClasses(classes string) *graphs.Graph {
	d := graphs.Data{Classes: strings.Fields(classes), Labels: []int{graphs.Unlabelled}}
	for class := range d.Classes {
		d.Labels = append(d.Labels, class)
	}
	d.Nodes = len(d.Labels)
	d.Features = fx.Must(graphs.DenseFeatures(slices.Repeat([][]float32{{1}}, d.Nodes)))
	return fx.Must(graphs.New(d))
}

// modelOfClasses returns a saved model, or another program's of three classes for "".
func modelOfClasses(classes string) *gnn.Model {
	if classes == "" {
		return fx.Must(gnn.Decode(stateDict("conv.lin.weight 3 1"), tanhStack))
	}
	return fx.Must(gnn.Decode(encoded(fx.Must(gnn.Untrained(gnn.GCN{}, withClasses(classes), gnn.Raw, 0))), gnn.Known{}))
}

func TestAGraphTakesTheModelsClasses(t *testing.T) {
	for _, c := range []struct {
		trained, given, want string
		labels               []int
	}{
		{"ash elm yew", "ash yew", "ash elm yew", []int{0, 2}},
		{"ash elm yew", "Yew ash elm", "ash elm yew", []int{2, 0, 1}},
		{"ash elm yew", "elm", "ash elm yew", []int{1}},
		{"ash elm yew", "", "ash elm yew", nil},
		{"ash elm yew", "0 1", "ash elm yew", []int{0, 1}},
		{"ash Ash", "Ash", "ash Ash", []int{1}},
		{"1 2 5", "2 5", "1 2 5", []int{1, 2}},
		{"0 1", "no yes", "no yes", []int{0, 1}},
		{"", "ash elm yew", "ash elm yew", []int{0, 1, 2}},
		{"", "0 2", "0 1 2", []int{0, 2}},
		{"", "", "0 1 2", nil},
	} {
		g := fx.Must(modelOfClasses(c.trained).On(withClasses(c.given))).Graph()
		if strings.Join(g.Classes(), " ") != c.want || !slices.Equal(g.Labels()[1:], c.labels) {
			t.Errorf("%+v: got %q and %v", c, g.Classes(), g.Labels())
		}
	}
}

func TestClassesThatCannotBeMatchedAreRefused(t *testing.T) {
	for _, c := range []struct{ trained, given, cause string }{
		{"ash elm yew", "ash elm oak", `class "oak"`},
		{"bot human", "person robot", `class "person"`},
		{"1 2 3", "0 1 2", `class "0"`},
		{"", "ash yew", "3 classes and the graph 2"},
		{"", "1 2", "3 classes and the graph 2"},
		{"", "0 1 2 3", "the graph has 4"},
	} {
		_, err := modelOfClasses(c.trained).On(withClasses(c.given))
		fx.Fails(t, err, c.cause)
	}
}

func TestFeaturesAreTakenByName(t *testing.T) {
	graphOf := func(names string, row ...float32) *graphs.Graph {
		x := fx.Must(graphs.DenseFeatures([][]float32{row}))
		return fx.Must(graphs.New(graphs.Data{Nodes: 1, Features: x, FeatureNames: strings.Fields(names), Classes: []string{"a", "b"}}))
	}
	trainedOn := graphOf("age size soil=clay soil=sand", 3, 5, 0, 1)
	m := fx.Must(gnn.Untrained(gnn.SAGE{}, trainedOn, gnn.Normalized, 0))
	logits := func(g *graphs.Graph) []float32 { return fx.Must(fx.Must(m.On(g)).Predict(device.Job{})).Logits }
	for what, g := range map[string]*graphs.Graph{
		"reordered":      graphOf("soil=sand Size soil=clay age", 1, 5, 0, 3),
		"with more":      graphOf("age year size soil=clay soil=sand", 3, 1999, 5, 0, 1),
		"without a soil": graphOf("age size soil=sand", 3, 5, 1),
		"all renamed":    graphOf("w x y z", 3, 5, 0, 1),
	} {
		fx.Near(t, what, logits(g), logits(trainedOn), 1e-6)
	}
	fx.Near(t, "another soil", logits(graphOf("age size soil=peat", 3, 5, 1)), logits(graphOf("a b c d", 3, 5, 0, 0)), 1e-6)
	_, err := m.On(graphOf("age year soil=clay soil=sand", 3, 1999, 0, 1))
	fx.Fails(t, err, `"size", which the graph lacks`)
}
