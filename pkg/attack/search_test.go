package attack_test

import (
	"context"
	"fmt"
	"reflect"
	"runtime"
	"testing"

	"github.com/gnnprobe/gnnprobe/datasets"
	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/internal/seeded"
	"github.com/gnnprobe/gnnprobe/pkg/attack"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

func ExampleSearch() {
	ctx, job := context.Background(), device.Job{}
	g, _ := datasets.Load(ctx, "demo")
	model, _, _ := gnn.Training{}.Fit(ctx, gnn.GCN{}, g, job)
	onGraph, _ := model.On(g)
	threat := attack.Threat{Targets: []int{3}, Limits: attack.Limits{Only: attack.Insert}}
	r, _ := attack.Run(ctx, attack.Search{Budget: attack.BudgetOf(10, g)}, onGraph, threat, job)
	fmt.Printf("MCR from %.0f to %.0f, with flips to spare: %v; limits: %s", r.CleanMCR, r.MCR, r.Flips.Total() < 10, r.Limits)
	// Output: MCR from 0 to 100, with flips to spare: true; limits: insert only
}

// bruteForce returns the highest MCR of any n flips at most, and the fewest that reach it.
func bruteForce(model *gnn.Binding, chosen, rest []graphs.Link, n int) (mcr float64, flips int) {
	g := model.Graph()
	mcr, flips = fx.Must(fx.Must(model.Apply(g.Toggle(chosen))).Predict(device.Job{})).MCR(g, g.Split().Test), len(chosen)
	for i := 0; i < len(rest) && n > 0; i++ {
		if more, used := bruteForce(model, append(chosen, rest[i]), rest[i+1:], n-1); more > mcr || more == mcr && used < flips {
			mcr, flips = more, used
		}
	}
	return mcr, flips
}

// tinyTrained returns a model that has learnt a random graph of 7 nodes by heart.
func tinyTrained(t *testing.T, a gnn.Architecture, seed uint64) *gnn.Binding {
	random, labels, ends := seeded.Rand(seed, "tiny"), make([]int, 7), make([]int, 16)
	for i := range ends {
		ends[i], labels[i%7] = random.IntN(7), random.IntN(3)
	}
	g := fx.Tiny(a, labels, ends...).Graph()
	model, _, err := gnn.Training{Epochs: 60, Rate: 0.05, Scaling: gnn.Raw}.Fit(t.Context(), a, g, device.Job{Seed: seed})
	return fx.Must(fx.Must(model, err).On(g))
}

func TestSearchFindsTheOptimumOfTinyGraphs(t *testing.T) {
	own := gnn.Stack{Depth: 3, Dropout: new(0.0), Layer: func(p gnn.Params, g gnn.Layout, x gnn.Nodes, width int) gnn.Nodes {
		return p.Linear("lin", gnn.Glorot, x.Add(g.Sum(x)), width)
	}}
	var pairs []graphs.Link
	for v := range 7 {
		for u := range v {
			pairs = append(pairs, graphs.Link{U: u, V: v})
		}
	}
	none, gained := new(0.0), 0
	architectures := []gnn.Architecture{gnn.GCN{Dropout: none}, gnn.GAT{Dropout: none}, gnn.SAGE{Dropout: none}, own}
	for seed := range 12 {
		model, n := tinyTrained(t, architectures[seed%4], uint64(seed)), 1+seed%3
		mcr, flips := bruteForce(model, nil, pairs, n)
		threat := attack.Threat{Masks: fx.Must(explain.GNNExplainer{}.Explain(t.Context(), model, nil, device.Job{}))}
		for _, steering := range []attack.Steering{attack.ByGradients, attack.ByMasks, attack.Unsteered} {
			r := fx.Must(run(t, attack.Search{Budget: attack.BudgetOf(n, model.Graph()), Steering: steering}, model, threat))
			if r.MCR != mcr || r.Flips.Total() != flips {
				t.Errorf("seed %d, %s: %d flips reach %.1f, but %d can reach %.1f", seed, r.Method, r.Flips.Total(), r.MCR, flips, mcr)
			}
		}
		gained += min(flips, 1)
	}
	if gained < 10 {
		t.Errorf("only %d of the graphs can be attacked at all", gained)
	}
}

func TestSearchDoesNotDependOnTheCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	flips := func(cores int, seed uint64) graphs.Flips {
		runtime.GOMAXPROCS(cores)
		return fx.Must(attack.Run(t.Context(), attack.Search{Budget: 0.05, Effort: 0.01}, ring(2000), attack.Threat{}, device.Job{Seed: seed})).Flips
	}
	if one := flips(1, 0); !reflect.DeepEqual(one, flips(5, 0)) || reflect.DeepEqual(one, flips(1, 1)) {
		t.Error("the flips follow the cores, or not the seed")
	}
}

func TestAnInterruptedSearchGivesItsBestSoFar(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	rounds := 0
	job := device.Job{Progress: func(int, int) {
		if rounds++; rounds == 5 {
			cancel()
		}
	}}
	r := fx.Must(attack.Run(ctx, attack.Search{Budget: 0.05, Effort: 1000}, fx.Model("gcn"), attack.Threat{}, job))
	if !r.Interrupted || r.MCR <= r.CleanMCR || rounds != 5 {
		t.Errorf("after %d rounds: %+v", rounds, r)
	}
}
