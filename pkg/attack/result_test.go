package attack_test

import (
	"context"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/pkg/attack"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

func TestGammaIsUsedAsGiven(t *testing.T) {
	model, four := fx.Model("gcn"), 4
	budget := attack.BudgetOf(30, model.Graph())
	for _, c := range []struct {
		gamma      any
		only       attack.Action
		used       float64
		insertions int
	}{
		{nil, "", 2, 20}, {2, "", 2, 20}, {0, "", 0, 0}, {0.0, "", 0, 0}, {four, "", 4, 24}, {float32(0.5), "", 0.5, 10},
		{math.Inf(1), "", math.Inf(1), 30}, {nil, attack.Delete, 0, 0}, {nil, attack.Insert, math.Inf(1), 30},
	} {
		r := fx.Must(run(t, attack.DICE{Budget: budget, Gamma: c.gamma}, model, attack.Threat{Limits: attack.Limits{Only: c.only}}))
		if r.Gamma != c.used || len(r.Flips.Insert) != c.insertions || r.Flips.Total() != 30 {
			t.Errorf("%+v: gamma %v, and %d insertions in %d flips", c, r.Gamma, len(r.Flips.Insert), r.Flips.Total())
		}
	}
	for cause, method := range map[string]attack.DICE{
		`cannot be "2"`: {Budget: budget, Gamma: "2"},
		"cannot be -1":  {Budget: budget, Gamma: -1},
		"either":        {Insertions: 3, Gamma: 0},
		"insert only":   {Budget: budget, Gamma: 0},
	} {
		_, err := run(t, method, model, attack.Threat{Limits: attack.Limits{Only: attack.Insert}})
		fx.Fails(t, err, cause)
	}
}

func TestABudgetOfZeroMakesNoFlip(t *testing.T) {
	for _, method := range methods(0) {
		if r := fx.Must(run(t, method, fx.Model("gcn"), attack.Threat{})); r.Flips.Total() != 0 || r.Changed != 0 {
			t.Errorf("%s made the flips %v", r.Method, r.Flips)
		}
	}
}

func TestAGraphWithoutLabelsIsAttackedByItsPredictions(t *testing.T) {
	d := fx.Model("gcn").Graph().Data()
	d.Labels, d.Classes, d.Split = nil, nil, graphs.Split{}
	model := fx.Must(fx.Model("gcn").Model().On(fx.Must(graphs.New(d))))
	before := fx.Must(model.Predict(device.Job{})).Labels()
	for _, method := range methods(0.1) {
		if _, needsTraining := method.(attack.Meta); needsTraining {
			continue
		}
		r := fx.Must(run(t, method, model, attack.Threat{}))
		changed := 0.0
		for v, class := range fx.Must(fx.Must(model.Apply(r.Flips)).Predict(device.Job{})).Labels() {
			if class != before[v] {
				changed++
			}
		}
		if changed == 0 || r.Changed != 100*changed/float64(d.Nodes) || r.Labelled() || r.Labels != gnn.PredictedLabels {
			t.Errorf("%s changed %v nodes, and reports %v%% by %s labels", r.Method, changed, r.Changed, r.Labels)
		}
	}
	_, err := run(t, attack.DICE{}, model, attack.Threat{Labels: gnn.TrueLabels})
	fx.Fails(t, err, "--labels predicted")
}

func TestPoisoningAveragesVictimsFromUnseenSeeds(t *testing.T) {
	const seed = 7
	g, job := fx.Model("gcn").Graph(), device.Job{Seed: seed}
	victim := attack.Retrained{Architecture: gnn.GCN{}, Training: gnn.Training{Epochs: 20}}
	evaded := fx.Must(attack.Run(t.Context(), attack.DICE{Budget: 0.3}, fx.Model("gcn"), attack.Threat{}, job))
	r := fx.Must(attack.Poison(t.Context(), evaded, g, victim, job))
	var clean, poisoned []float64
	seen := []uint64{seed}
	for _, v := range r.Victims {
		if slices.Contains(seen, v.Seed) {
			t.Errorf("the seed %d is used again", v.Seed)
		}
		mcr := func(on *graphs.Graph) float64 {
			return gnn.MCR(fx.Must(victim.Classify(t.Context(), on, device.Job{Seed: v.Seed})), g, r.Targets)
		}
		seen, clean, poisoned = append(seen, v.Seed), append(clean, mcr(g)), append(poisoned, mcr(fx.Must(g.Apply(r.Flips))))
	}
	mean, sd := stat.MeanStdDev(poisoned, nil)
	fx.Near(t, "victims, clean MCR, MCR and its deviation",
		[]float64{float64(len(r.Victims)), r.CleanMCR, r.MCR, r.SD(func(d attack.Damage) float64 { return d.MCR })},
		[]float64{attack.DefaultVictims, stat.Mean(clean, nil), mean, sd}, 1e-9)
	if taken := seen[1]; slices.Contains(attack.VictimSeeds(3, seed, taken), taken) {
		t.Error("a victim has the attacked model's seed")
	}
}

// constant is a victim that gives these classes, whatever the graph.
type constant []int

func (c constant) Classify(context.Context, *graphs.Graph, device.Job) ([]int, error) { return c, nil }

func TestTheVerdictIsOnTheVictim(t *testing.T) {
	model := fx.Model("gcn")
	g := model.Graph()
	evaded := fx.Must(run(t, attack.DICE{Budget: 0.1}, model, attack.Threat{Targets: g.Split().Test[:1]}))
	poisoned := fx.Must(attack.Poison(t.Context(), evaded, g, make(constant, g.NumNodes()), device.Job{}))
	if evaded.Verdict != "" || poisoned.Verdict == "" {
		t.Errorf("the verdicts are %q on a good model, and %q on a constant one", evaded.Verdict, poisoned.Verdict)
	}
	_, err := attack.Poison(t.Context(), evaded, g, constant{0}, device.Job{})
	fx.Fails(t, err, "each of the 48 nodes")
}
