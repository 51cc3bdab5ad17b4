package gnn_test

import (
	"slices"
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

func TestAnEditGivesTheLogitsOfTheGraphBuiltAnew(t *testing.T) {
	build := func(x [][]float32, links ...graphs.Link) *graphs.Graph {
		return fx.Must(graphs.New(graphs.Data{
			Nodes: len(x), Features: fx.Must(graphs.DenseFeatures(x)), Classes: []string{"a", "b"},
			Links: links, Reading: graphs.Reading{Directed: true},
		}))
	}
	g := build([][]float32{{1, 0}, {2, 3}, {0, 4}}, graphs.Link{V: 1}, graphs.Link{U: 2, V: 1})
	model := fx.Must(gnn.Untrained(gnn.SAGE{}, g, gnn.Normalized, 0))
	logits := func(b *gnn.Binding, err error) []float32 {
		return fx.Must(fx.Must(b, err).Predict(device.Job{})).Logits
	}
	clean := fx.Must(model.On(g))
	before := logits(clean, nil)

	got := logits(clean.Edit(graphs.Edit{
		Injected: &graphs.Injection{Features: fx.Must(graphs.DenseFeatures([][]float32{{5, 1}}))},
		Features: []graphs.Change{{Node: 0, Feature: 1, Value: 7}},
		Insert:   []graphs.Link{{U: 3, V: 0}},
		Delete:   []graphs.Link{{U: 2, V: 1}},
	}))
	want := logits(model.On(build([][]float32{{1, 7}, {2, 3}, {0, 4}, {5, 1}}, graphs.Link{V: 1}, graphs.Link{U: 3})))
	fx.Near(t, "the edited graph", got, want, 1e-6)
	if !slices.Equal(logits(clean, nil), before) || slices.Equal(got[:len(before)], before) {
		t.Error("the edit changed the clean graph, or nothing")
	}
}
