package layout_test

import (
	"slices"
	"testing"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/internal/layout/coalition"
	"github.com/gnnprobe/gnnprobe/internal/seeded"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

func TestCoalitionsGiveTheEditedGraphsLogits(t *testing.T) {
	fx.OnBackends(t, func(t *testing.T, job device.Job) {
		models := everyModel()
		if !job.On().FixedShapes() { // elsewhere a coalition is a trial
			for name, a := range fx.LayerModels() {
				models[name] = fx.Untrained(fx.Headed{Architecture: a}, fx.Tangled(12, fx.AsListed, 1))
			}
		}
		for name, model := range models {
			if model.Model().Hops() > 0 {
				playAtRandom(t, name, model, job)
			}
		}
	})
}

func playAtRandom(t *testing.T, name string, model *gnn.Binding, job device.Job) {
	g, r, random := model.Graph(), coalition.NewRunner(job.On(), engine.Of(model)), seeded.Rand(0, "coalitions")
	defer r.Close()
	var games []coalition.Game
	for _, v := range []int{0, 1, g.NumNodes() - 1} {
		games = append(games, coalition.Game{Target: v, Players: append(r.Influencing(v), graphs.Link{})})
	}
	coalitions := []coalition.Coalition{{}, {Alone: true}}
	for i := range 3 {
		listed := slices.DeleteFunc(coalition.First(20), func(int32) bool { return random.IntN(3) > 0 })
		coalitions = append(coalitions, coalition.Coalition{Listed: listed, Alone: i == 0})
	}
	table := fx.Must(r.Open(games, 2)) // so that a call takes several runs
	defer table.Close()
	var want []float32
	for _, game := range games {
		for _, c := range coalitions {
			var deleted []graphs.Link
			for p, l := range game.Players[:len(game.Players)-1] {
				if slices.Contains(c.Listed, int32(p)) != c.Alone {
					deleted = append(deleted, l)
				}
			}
			want = append(want, fx.Must(fx.Must(model.Apply(g.Toggle(deleted))).Predict(job)).Row(game.Target)...)
		}
	}
	fx.Near(t, name, fx.Must(table.Logits(coalitions)), want, 1e-4)
}

func TestNoOtherLinkInfluencesANode(t *testing.T) {
	for name, model := range everyModel() {
		g, job := model.Graph(), device.Job{}
		r, clean := coalition.NewRunner(job.On(), engine.Of(model)), fx.Must(model.Predict(job))
		for _, v := range g.Nodes()[:8] {
			influencing := g.Toggle(r.Influencing(v)).Delete
			others := slices.DeleteFunc(slices.Collect(g.Links()), func(l graphs.Link) bool { return slices.Contains(influencing, l) })
			after := fx.Must(fx.Must(model.Apply(graphs.Flips{Delete: others})).Predict(job))
			fx.Near(t, name, after.Row(v), clean.Row(v), 1e-5)
		}
	}
}
