package lab_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/pkg/attack"
	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

func ExampleNames() {
	fmt.Println(strings.Join(lab.Names[any](
		attack.PRBCD{Budget: 0.05, Loss: attack.Margin}, attack.PRBCD{Loss: attack.CE}, attack.PRBCD{Budget: 0.1},
		attack.MinMax{Loss: attack.CW, InnerSteps: 5}, attack.Search{Effort: 2}, attack.Rewire{Gamma: 0}, attack.Rewire{Gamma: 2},
		explain.GNNExplainer{Memory: 1 << 20}, explain.GNNExplainer{TopK: 2, Entropy: new(0.0)},
	), "\n"))
	// Output:
	// prbcd
	// prbcd, loss ce
	// prbcd (2)
	// minmax CW, inner steps 5
	// search, effort 2
	// rewire, gamma 0
	// rewire
	// GNNExplainer
	// GNNExplainer, top k 2, entropy 0
}

func TestASweepNamesOnlyWhatItsColumnsDoNotShow(t *testing.T) {
	model := smallModel(lab.Config{})
	masks := lab.Explain(model, explain.Random{})
	greedy := func(budget float64, loss attack.Loss) lab.Outcome {
		return lab.Attack(model, attack.GRBCD{Budget: budget, Steps: 2, Loss: loss})
	}
	rewire := func(masks lab.Masks) lab.Outcome { return lab.Attack(model, attack.Rewire{Budget: 0.05}, masks) }
	dice := func(m lab.Model, masks ...lab.Masks) lab.Outcome {
		return lab.Attack(m, attack.DICE{Budget: 0.05}, masks...)
	}
	poisoned := func(a gnn.Architecture) lab.Outcome {
		return dice(model).Poison(attack.Retrained{Architecture: a, Training: gnn.Training{Epochs: 2}})
	}
	for _, c := range []struct {
		column   string
		a, b     lab.Outcome
		numbered bool // whether a column of the user's tells them apart
		want     []string
	}{
		{"attack", greedy(0.05, ""), greedy(0.05, attack.CE), false, []string{"grbcd", "grbcd, loss ce"}},
		{"attack", greedy(0.05, ""), greedy(0.05, attack.CE), true, []string{"grbcd", "grbcd"}},
		{"attack", greedy(0.05, attack.CE), greedy(0.1, attack.CE), false, []string{"grbcd", "grbcd"}},
		{"explainer", rewire(masks.Top(2)), rewire(masks.Top(3)), false, []string{"Random, top 2", "Random, top 3"}},
		{"explainer", rewire(masks.Top(2)), dice(model, masks), false, []string{"Random", "none"}},
		{"model", dice(model), dice(model.With(gnn.Training{Epochs: 3})), false, []string{"GCN, epochs 30", "GCN, epochs 3"}},
		{"victim", poisoned(gnn.GCN{}), poisoned(gnn.GCN{Hidden: 4}), false, []string{"GCN", "GCN, hidden 4"}},
	} {
		var runs lab.Sweep
		runs.Add(c.a, "second", false)
		runs.Add(c.b, "second", c.numbered)
		rows := runs.Table().Rows()
		if got := []string{rows[0].Text(c.column), rows[1].Text(c.column)}; !slices.Equal(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
