package embedding

import (
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/internal/seeded"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

func TestWalksFollowDirectionsAndWeights(t *testing.T) {
	const draws = 4000
	g := fx.Must(graphs.New(graphs.Data{
		Nodes: 5, Reading: graphs.Reading{Directed: true, Weighted: true},
		Links:   []graphs.Link{{U: 1, V: 0}, {U: 1, V: 0}, {U: 2, V: 0}, {U: 3, V: 0}, {U: 0, V: 4}, {U: 3, V: 2}},
		Weights: []float32{1, 2, -1, 0, 9, 0},
	}))
	walks, ends := newRandomWalks(g, seeded.Rand(0, "test")), make([]float64, g.NumNodes())
	for range draws {
		walk := walks.from(0, 9)
		ends[walk[len(walk)-1]] += 1.0 / draws
	}
	fx.Near(t, "where walks end", ends, []float64{0, 0.75, 0.25, 0, 0}, 0.03)
}

func TestDeepWalkClassifiesAListedGraph(t *testing.T) {
	g := fx.Tangled(90, fx.AsListed, 0)
	classes := fx.Must(DeepWalk{Width: 8}.Classify(t.Context(), g, device.Job{}))
	if mcr := gnn.MCR(classes, g, g.Split().Test); mcr > 50 {
		t.Errorf("the MCR is %.0f, where guessing gives 67", mcr)
	}
}
