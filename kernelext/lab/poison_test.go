package lab_test

import (
	"slices"
	"strings"
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/kernelext/store"
	"github.com/gnnprobe/gnnprobe/kernelext/tidy"
	"github.com/gnnprobe/gnnprobe/pkg/attack"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/embedding"
	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

// entries counts the stored results whose label starts with the verb.
func entries(s *store.Store, verb string) int {
	return len(slices.DeleteFunc(fx.Must(s.List()), func(e store.Entry) bool { return !strings.HasPrefix(e.Label, verb) }))
}

func TestEachVictimOfPoisoningHasItsOwnResult(t *testing.T) {
	model := smallModel(lab.Config{Store: &store.Store{Dir: t.TempDir()}}).Seed(3)
	attacked := lab.Attack(model, attack.DICE{Budget: 0.4})
	victims := []attack.Victim{embedding.DeepWalk{Walks: 1}}
	for _, scaling := range []gnn.Scaling{"", gnn.Normalized, gnn.Raw} {
		victims = append(victims, attack.Retrained{Architecture: gnn.GCN{}, Training: gnn.Training{Epochs: 20, Scaling: scaling}})
	}
	for _, victim := range victims {
		want := fx.Must(attack.Poison(t.Context(), attacked.Get(), model.Data().Get(), victim, device.Job{Seed: 3}))
		var runs lab.Sweep
		runs.Add(attacked.Poison(victim))
		row := runs.Table().Rows()[0]
		spread, _ := row.Value("MCR").(tidy.Spread)
		fx.Near(t, "clean MCR, MCR and its deviation", []float64{row.Float("clean MCR"), spread.Mean, spread.SD},
			[]float64{want.CleanMCR, want.MCR, want.SD(func(d attack.Damage) float64 { return d.MCR })}, 1e-9)
	}
}

func TestCleanVictimsAreTrainedOnce(t *testing.T) {
	s := &store.Store{Dir: t.TempDir()}
	victim := attack.Retrained{Architecture: gnn.GCN{}, Training: gnn.Training{Epochs: 5}}
	for _, budget := range []float64{0.1, 0.2, 0.3} {
		lab.Attack(smallModel(lab.Config{Store: s}), attack.DICE{Budget: budget}).Poison(victim).Victims(2).Get()
	}
	if got, want := entries(s, "Training"), 1+2+3*2; got != want {
		t.Errorf("%d trainings, want %d: the model, the clean victims, and those of each attack", got, want)
	}
}

func TestDefaultsWrittenOutShareAnEntry(t *testing.T) {
	s := &store.Store{Dir: t.TempDir()}
	model := smallModel(lab.Config{Store: s})
	explainers := []explain.Explainer{
		explain.GNNExplainer{}, explain.GNNExplainer{Epochs: 200, Size: new(0.005), Memory: 1 << 28},
		explain.IntegratedGradients{}, explain.IntegratedGradients{Steps: 50, Score: explain.LogOdds, Memory: 1 << 30},
	}
	for _, e := range explainers {
		lab.Explain(model, e, 3).Get()
	}
	plain := lab.Attack(model, attack.GRBCD{Budget: 0.03})
	plain.Get()
	plain.Labels(gnn.TrueLabels).Get()
	lab.Attack(model, attack.GRBCD{Budget: 0.03, Loss: attack.Masked, Steps: 125}).Get()
	for _, gamma := range []any{4, 4.0} {
		lab.Attack(model, attack.DICE{Budget: 0.1, Gamma: gamma}).Get()
	}
	if explained, attacked := entries(s, "Explaining"), entries(s, "Attacking"); explained != 2 || attacked != 2 {
		t.Errorf("%d explanations and %d attacks were stored, want 2 and 2", explained, attacked)
	}
}

func TestIgnoredOptionsOfAnAttackAreRefused(t *testing.T) {
	model := smallModel(lab.Config{})
	dice := lab.Attack(model, attack.DICE{Budget: 0.1})
	for cause, o := range map[string]lab.Outcome{
		"attack.ByMasks":  lab.Attack(model, attack.Search{Budget: 0.1}, lab.Explain(model, explain.Random{})),
		"call Poison too": dice.Victims(5),
		"1 to 100":        dice.Poison(embedding.DeepWalk{}).Victims(0),
	} {
		_, err := o.Load(t.Context())
		fx.Fails(t, err, cause)
	}
}
