package attack_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gnnprobe/gnnprobe/datasets"
	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/pkg/attack"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

func ExampleRun() {
	ctx, job := context.Background(), device.Job{}
	g, _ := datasets.Load(ctx, "demo")
	model, _, _ := gnn.Training{}.Fit(ctx, gnn.GCN{}, g, job)
	onGraph, _ := model.On(g)
	masks, _ := explain.GNNExplainer{TopK: 2}.Explain(ctx, onGraph, nil, job)
	r, _ := attack.Run(ctx, attack.Rewire{Budget: 0.3, Gamma: 2}, onGraph, attack.Threat{Masks: masks}, job)
	fmt.Printf("%d insertions, %d deletions, EDR %.0f%%, %s; worse: %v", len(r.Flips.Insert), len(r.Flips.Delete), r.EDR(),
		r.Evaluation, r.MCR > r.CleanMCR)
	// Output: 780 insertions, 390 deletions, EDR 10%, evasion; worse: true
}

func run(t *testing.T, m attack.Method, b *gnn.Binding, threat attack.Threat) (*attack.Result, error) {
	return attack.Run(t.Context(), m, b, threat, device.Job{})
}

// The counts of pairs come from brute force.
func TestRewireKeepsToAlgorithmOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		labels := rapid.SliceOfN(rapid.IntRange(0, 2), 2, 8).Draw(t, "labels")
		ends := rapid.SliceOfN(rapid.IntRange(0, len(labels)-1), 24, 24).Draw(t, "ends")
		model, masks := fx.Tiny(gnn.GCN{}, labels, ends...), &explain.Masks{Nodes: []explain.Mask{{}}}
		for i := range rapid.IntRange(1, 6).Draw(t, "edges") {
			masks.Nodes[0].Edges = append(masks.Nodes[0].Edges, explain.Edge{Source: int32(ends[2*i]), Target: int32(ends[2*i+1])})
		}
		var allowed graphs.Flips
		for i, u := range masks.Important() {
			for _, v := range masks.Important()[i+1:] {
				if linked, same := model.Graph().Linked(u, v), labels[u] == labels[v]; linked && same {
					allowed.Delete = append(allowed.Delete, graphs.Link{U: u, V: v})
				} else if !linked && !same {
					allowed.Insert = append(allowed.Insert, graphs.Link{U: u, V: v})
				}
			}
		}
		method := attack.Rewire{Insertions: rapid.IntRange(0, len(allowed.Insert)+1).Draw(t, "in"),
			Deletions: rapid.IntRange(0, len(allowed.Delete)+1).Draw(t, "out")}
		r, err := attack.Run(t.Context(), method, model, attack.Threat{Masks: masks}, device.Job{})
		if method.Insertions > len(allowed.Insert) || method.Deletions > len(allowed.Delete) || len(masks.Important()) == 0 {
			if !errors.Is(err, attack.ErrTooManyFlips) {
				t.Fatalf("got %v for too many flips", err)
			}
			return
		}
		stray := func(l graphs.Link) bool {
			return !slices.Contains(allowed.Insert, l) && !slices.Contains(allowed.Delete, l)
		}
		if err != nil || len(r.Flips.Insert) != method.Insertions || len(r.Flips.Delete) != method.Deletions ||
			slices.ContainsFunc(slices.Concat(r.Flips.Insert, r.Flips.Delete), stray) || r.Important != len(masks.Important()) {
			t.Fatalf("got %+v, %v; allowed %v", r, err, allowed)
		}
	})
}

func TestDICEDrawsUniformly(t *testing.T) {
	model := fx.Tiny(gnn.GCN{}, []int{0, 0, 0, 1, 2}, 0, 1, 1, 2, 0, 3)
	const draws = 6000
	count := map[graphs.Link]float64{}
	for seed := range uint64(draws) {
		plan := fx.Must(attack.DICE{Insertions: 1, Deletions: 1}.Plan(t.Context(),
			attack.Scene{Model: model, Labels: model.Graph().Labels()}, device.Job{Seed: seed}))
		count[plan.Flips.Insert[0]] += 6.0 / draws
		count[plan.Flips.Delete[0]] += 2.0 / draws
	}
	fx.Near(t, "relative frequencies", slices.Collect(maps.Values(count)), slices.Repeat([]float64{1}, 6+2), 0.1)
}

func TestBudgetAndGamma(t *testing.T) {
	var ends []int
	for v := range 100 {
		ends = append(ends, v, v+1)
	}
	g := fx.Tiny(gnn.GCN{}, make([]int, 101), ends...).Graph()
	for method, want := range map[attack.Rewire][2]int{
		{Budget: 0.15}: {10, 5}, {Budget: 0.29, Gamma: math.Inf(1)}: {29, 0}, {Budget: 0.089, Gamma: 1.0 / 7}: {1, 7}, {}: {0, 0},
	} {
		if insertions, deletions, err := method.Counts(g); [2]int{insertions, deletions} != want || err != nil {
			t.Errorf("%#v: got %d, %d, %v", method, insertions, deletions, err)
		}
	}
}

func methods(budget float64) []attack.Method {
	return []attack.Method{
		attack.DICE{Budget: budget}, attack.PGD{Budget: budget, Steps: 30}, attack.PGD{Budget: budget, Steps: 30, Loss: attack.CW},
		attack.MinMax{Budget: budget, Steps: 10, InnerSteps: 3}, attack.Meta{Budget: budget, Epochs: 10},
		attack.Search{Budget: budget, Effort: 0.05}, attack.PRBCD{Budget: budget, Steps: 10}, attack.GRBCD{Budget: budget},
	}
}

func TestEveryAttackKeepsItsWord(t *testing.T) {
	fx.OnBackends(t, func(t *testing.T, job device.Job) {
		for _, name := range fx.PaperModels {
			model := fx.Model(name)
			g, before := model.Graph(), fx.Must(model.Predict(job))
			for _, method := range methods(0.1) {
				r := fx.Must(attack.Run(t.Context(), method, model, attack.Threat{}, job))
				again := fx.Must(attack.Run(t.Context(), method, model, attack.Threat{}, job))
				rescored := fx.Must(fx.Must(model.Model().On(fx.Must(g.Apply(r.Flips)))).Predict(job)).MCR(g, g.Split().Test)
				if r.Flips.Total() == 0 || r.Flips.Total() > g.NumLinks()/10 || r.MCR != rescored ||
					r.CleanMCR != before.MCR(g, g.Split().Test) ||
					r.Labels != gnn.TrueLabels || r.Evaluation != attack.Evasion || !slices.Equal(r.Targets, g.Split().Test) ||
					r.Backend != job.Device.String() {
					t.Errorf("%s: %+v", name, r)
				}
				if _, isMinMax := method.(attack.MinMax); isMinMax == math.IsNaN(r.AdaptedMCR) || r.Backend[:2] == device.Go &&
					!reflect.DeepEqual(r.Flips, again.Flips) {
					t.Errorf("%s, %s: a wrong adapted MCR, or a second run differs", name, r.Method)
				}
			}
			fx.Near(t, "logits after the attacks", fx.Must(model.Predict(job)).Logits, before.Logits, 1e-6)
		}
	})
}

func TestGradientAttacksBeatChance(t *testing.T) {
	g := fx.Must(datasets.Citations{Nodes: 400, Classes: 3, Features: 60}.Generate(1))
	model, _, err := gnn.Training{}.Fit(t.Context(), gnn.GCN{}, g, device.Job{})
	b := fx.Must(fx.Must(model, err).On(g))
	poisoned := func(r *attack.Result) *attack.Result {
		return fx.Must(attack.Poison(t.Context(), r, g, attack.Retrained{Architecture: gnn.GCN{}}, device.Job{}))
	}
	chance := fx.Must(run(t, attack.DICE{Budget: 0.05}, b, attack.Threat{}))
	for _, method := range []attack.Method{attack.PGD{Budget: 0.05}, attack.PGD{Budget: 0.05, Loss: attack.CW},
		attack.MinMax{Budget: 0.05, Steps: 30}} {
		if r := fx.Must(run(t, method, b, attack.Threat{})); r.MCR < chance.MCR+3 {
			t.Errorf("%s reaches %.1f, and chance %.1f", r.Method, r.MCR, chance.MCR)
		}
	}
	r := poisoned(fx.Must(run(t, attack.Meta{Budget: 0.05}, b, attack.Threat{Labels: gnn.PredictedLabels})))
	if chance = poisoned(chance); r.MCR < chance.MCR+3 || r.Evaluation != attack.Poisoning || r.CleanMCR != chance.CleanMCR {
		t.Errorf("meta: %+v", r)
	}
}

func TestTheBestFlipOnThreeNodesIsFound(t *testing.T) {
	features := fx.Must(graphs.DenseFeatures([][]float32{{1, 0}, {1, 0}, {0, 9}}))
	g := fx.Must(graphs.New(graphs.Data{Nodes: 3, Links: []graphs.Link{{U: 0, V: 1}}, Features: features, Labels: []int{0, 0, 1}}))
	model := fx.Must(gnn.New(gnn.GCN{Depth: 1}, gnn.Shape{Features: 2, Classes: 2}, gnn.Raw, map[string]gnn.Tensor{
		"conv1.lin.weight": {Dims: []int{2, 2}, Data: []float32{1, 0, 0, 1}}, "conv1.bias": {Dims: []int{2}, Data: []float32{0, 0}},
	}))
	for _, method := range []attack.Method{attack.PGD{Budget: 1}, attack.PGD{Budget: 1, Loss: attack.CW}, attack.PRBCD{Budget: 1},
		attack.GRBCD{Budget: 1}, attack.Search{Budget: 1}} {
		r := fx.Must(run(t, method, fx.Must(model.On(g)), attack.Threat{Targets: []int{0}}))
		if !reflect.DeepEqual(r.Flips, graphs.Flips{Insert: []graphs.Link{{U: 0, V: 2}}}) || r.MCR != 100 {
			t.Errorf("%s: got %+v", r.Method, r)
		}
	}
}

func TestImpossibleAttacksAreRefused(t *testing.T) {
	fails := func(m attack.Method, b *gnn.Binding, threat attack.Threat, parts ...string) {
		t.Helper()
		_, err := run(t, m, b, threat)
		fx.Fails(t, err, parts...)
	}
	oneClass, complete := fx.Tiny(gnn.GCN{}, []int{0, 0, 0}, 0, 1, 1, 2), fx.Tiny(gnn.GCN{}, []int{0, 1, 2}, 0, 1, 1, 2, 0, 2)
	fails(attack.DICE{Budget: 1}, oneClass, attack.Threat{}, "at most 0 and 2")
	fails(attack.DICE{Budget: 1}, complete, attack.Threat{}, "at most 0 and 0")
	fails(attack.Rewire{Budget: 1}, complete, attack.Threat{}, "needs an explainer's masks")
	fails(attack.DICE{Budget: 0.1, Deletions: 1}, complete, attack.Threat{}, "either")
	fails(attack.DICE{}, complete, attack.Threat{Targets: []int{}}, "no target")
	fails(attack.PGD{Budget: 1, Loss: "hinge"}, complete, attack.Threat{}, "hinge")
	fails(attack.Search{Budget: 1, Effort: -1}, complete, attack.Threat{}, "effort")
	fails(attack.Search{Budget: 1, Steering: "luck"}, complete, attack.Threat{}, "luck")
	fails(attack.Search{Budget: 1, Steering: attack.ByMasks}, complete, attack.Threat{}, "needs an explainer's masks")
	fails(attack.PRBCD{Budget: 1, Block: 3}, complete, attack.Threat{}, "more than the 3 flips")
	large := fx.Tiny(gnn.GCN{}, make([]int, attack.MaxDenseNodes+1), 0, 1)
	for i, method := range methods(5) {
		fails(method, complete, attack.Threat{}, "share of the links")
		if 0 < i && i < 5 {
			fails(methods(1)[i], large, attack.Threat{}, "nodes x nodes", "rewire")
		}
	}
}
