package attack_test

import (
	"errors"
	"slices"
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/pkg/attack"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

func guidedAttacks(budget float64) []attack.Method {
	return []attack.Method{
		attack.Search{Budget: budget, Effort: 0.1}, attack.PRBCD{Budget: budget, Steps: 20}, attack.GRBCD{Budget: budget},
		attack.PGD{Budget: budget, Steps: 10, Loss: attack.CW}, attack.MinMax{Budget: budget, Steps: 10, InnerSteps: 2, Loss: attack.CW},
	}
}

func trained(t *testing.T, a gnn.Architecture, g *graphs.Graph) *gnn.Binding {
	model, _, err := gnn.Training{Epochs: 40, Rate: 0.05, Scaling: gnn.Raw}.Fit(t.Context(), a, g, device.Job{})
	return fx.Must(fx.Must(model, err).On(g))
}

func TestSearchFindsTheOptimumOfTinyDirectedGraphs(t *testing.T) {
	g, gained := fx.Tangled(5, fx.AsListed, 0), 0
	var pairs []graphs.Link
	for u := range g.NumNodes() {
		for v := range g.NumNodes() {
			if u != v {
				pairs = append(pairs, graphs.Link{U: u, V: v})
			}
		}
	}
	for name, a := range fx.ModelKinds() {
		model := fx.Untrained(a, g)
		mcr, fewest := bruteForce(model, nil, pairs, 2)
		r := fx.Must(run(t, attack.Search{Budget: attack.BudgetOf(2, g)}, model, attack.Threat{}))
		if gained += min(fewest, 1); r.MCR != mcr || r.Flips.Total() != fewest {
			t.Errorf("%s: %d flips reach %.1f, but %d can reach %.1f", name, r.Flips.Total(), r.MCR, fewest, mcr)
		}
	}
	if gained < 3 {
		t.Errorf("only %d of the models can be attacked at all", gained)
	}
}

// The first graph suits the dense layout, and the others do not.
func TestGuidedAttacksBeatTheControlOnDirectedGraphs(t *testing.T) {
	const budget, controls = 0.1, 5
	listed := fx.Tangled(60, graphs.Reading{Directed: true}, 0)
	d := listed.Data()
	d.Links, d.Weights, d.Attributes = slices.Collect(listed.Links()), nil, nil
	for _, model := range []*gnn.Binding{
		trained(t, gnn.GCN{}, fx.Must(graphs.New(d))),
		trained(t, gnn.GCN{}, fx.Must(listed.ReadAs(graphs.Reading{Directed: true, Weighted: true}))),
		trained(t, gnn.GATv2{}, fx.Must(listed.ReadAs(graphs.Reading{Directed: true, Attributed: true}))),
	} {
		control := 0.0
		for seed := range uint64(controls) {
			r := fx.Must(attack.Run(t.Context(), attack.DICE{Budget: budget}, model, attack.Threat{}, device.Job{Seed: seed}))
			control += r.MCR / controls
		}
		for _, method := range guidedAttacks(budget) {
			if r := fx.Must(run(t, method, model, attack.Threat{})); r.MCR <= control {
				t.Errorf("%s, %s: %s reaches %.1f, and dice %.1f", r.Victim, model.Graph().Reading(), r.Method, r.MCR, control)
			}
		}
	}
}

// Run refuses a flip that breaks the limits, is a self-loop or comes twice.
func TestEveryAttackKeepsToTheLimitsOnListedGraphs(t *testing.T) {
	const flips = 3
	undirected := graphs.Reading{Weighted: true, Attributed: true}
	for _, reading := range []graphs.Reading{fx.AsListed, undirected} {
		g := fx.Tangled(15, reading, 2)
		model, budget := fx.Untrained(gnn.GCN{}, g), attack.BudgetOf(flips, g)
		masks := fx.Must(explain.Random{}.Explain(t.Context(), model, nil, device.Job{}))
		methods := append(guidedAttacks(budget), attack.Search{Budget: budget, Effort: 0.1, Steering: attack.ByMasks},
			attack.Meta{Budget: budget, Epochs: 3}, attack.Rewire{Budget: budget}, attack.DICE{Budget: budget})
		for _, limits := range []attack.Limits{{Only: attack.Delete}, {PerDegree: 0.5, Controlled: g.Nodes()[:8]}} {
			for _, method := range methods {
				r, err := run(t, method, model, attack.Threat{Labels: gnn.PredictedLabels, Limits: limits, Masks: masks})
				if err != nil || r.Flips.Total() > flips {
					t.Errorf("%s, %s, %s: %v, %+v", reading, gnn.Name(method), limits, err, r)
				}
			}
		}
	}
}

func TestADegreeCountsLinksInBothDirections(t *testing.T) {
	links := []graphs.Link{{U: 0, V: 1}, {U: 0, V: 1}, {U: 1, V: 0}, {U: 0, V: 0}, {U: 2, V: 0}}
	for reading, want := range map[graphs.Reading][]float64{{Directed: true}: {3, 2, 1}, {Uncleaned: true}: {2, 1, 1}, {}: {2, 1, 1}} {
		fx.Near(t, reading.String(), attack.Degrees(fx.Must(graphs.New(graphs.Data{Nodes: 3, Links: links, Reading: reading}))), want, 0)
	}
}

func TestAModelWithoutHopsCannotGuideAnAttack(t *testing.T) {
	model := fx.Untrained(gnn.MLP{}, fx.Tangled(15, graphs.Reading{}, 0))
	for _, method := range guidedAttacks(0.1) {
		if _, err := run(t, method, model, attack.Threat{}); !errors.Is(err, gnn.ErrIgnoresMask) {
			t.Errorf("%s: got %v", gnn.Name(method), err)
		}
	}
	if r := fx.Must(run(t, attack.DICE{Budget: 0.1}, model, attack.Threat{})); r.Flips.Total() == 0 || r.Changed != 0 {
		t.Errorf("dice: %+v", r)
	}
}

// On this graph a move reaches every node within ten hops, so moves are estimated.
func TestSearchOfADeepModelBeatsTheGreedyAttack(t *testing.T) {
	model := trained(t, gnn.APPNP{}, fx.Tangled(200, graphs.Reading{}, 0))
	greedy := fx.Must(run(t, attack.GRBCD{Budget: 0.05, Block: 5000}, model, attack.Threat{}))
	if r := fx.Must(run(t, attack.Search{Budget: 0.05, Effort: 0.2}, model, attack.Threat{})); r.MCR <= greedy.MCR {
		t.Errorf("search reaches %.1f, and grbcd %.1f", r.MCR, greedy.MCR)
	}
}
