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

// tinyTrained returns a model that has learnt a random graph by heart.
func tinyTrained(t *testing.T, a gnn.Architecture, nodes int, seed uint64) *gnn.Binding {
	random, labels, ends := seeded.Rand(seed, "tiny"), make([]int, nodes), make([]int, 16)
	for i := range ends {
		ends[i], labels[i%nodes] = random.IntN(nodes), random.IntN(3)
	}
	g := fx.Tiny(a, labels, ends...).Graph()
	model, _, err := gnn.Training{Epochs: 60, Rate: 0.05, Scaling: gnn.Raw}.Fit(t.Context(), a, g, device.Job{Seed: seed})
	return fx.Must(fx.Must(model, err).On(g))
}

// againstBruteForce returns how many of the searches reach the optimum, on a
// graph for each of three built-in architectures and one of a user's own.
func againstBruteForce(t *testing.T, nodes, flips int, steerings ...attack.Steering) (optimal int) {
	own := gnn.Stack{Depth: 3, Dropout: new(0.0), Layer: func(p gnn.Params, g gnn.Layout, x gnn.Nodes, width int) gnn.Nodes {
		return p.Linear("lin", gnn.Glorot, x.Add(g.Sum(x)), width)
	}}
	var pairs []graphs.Link
	for v := range nodes {
		for u := range v {
			pairs = append(pairs, graphs.Link{U: u, V: v})
		}
	}
	none, gained := new(0.0), 0
	for i, a := range []gnn.Architecture{gnn.GCN{Dropout: none}, gnn.GAT{Dropout: none}, gnn.SAGE{Dropout: none}, own} {
		model := tinyTrained(t, a, nodes, uint64(4*(flips-1)+i))
		mcr, fewest := bruteForce(model, nil, pairs, flips)
		threat := attack.Threat{Masks: fx.Must(explain.GNNExplainer{}.Explain(t.Context(), model, nil, device.Job{}))}
		for _, steering := range steerings {
			r := fx.Must(run(t, attack.Search{Budget: attack.BudgetOf(flips, model.Graph()), Steering: steering}, model, threat))
			if r.MCR == mcr && r.Flips.Total() == fewest {
				optimal++
			} else {
				t.Logf("model %d, %s: %d flips reach %.1f, but %d can reach %.1f", i, r.Method, r.Flips.Total(), r.MCR, fewest, mcr)
			}
		}
		gained += min(fewest, 1)
	}
	if gained < 2 {
		t.Errorf("only %d of the graphs can be attacked at all", gained)
	}
	return optimal
}

func TestSearchFindsTheOptimumOfTinyGraphs(t *testing.T) {
	for flips := 1; flips <= 3; flips++ {
		if optimal := againstBruteForce(t, 7, flips, attack.ByGradients); optimal != 4 {
			t.Errorf("%d of 4 searches for %d flips are optimal", optimal, flips)
		}
	}
}

// Three flips among 8 nodes are too many sets to try, and annealing is a matter of chance.
func TestAnnealingMostlyFindsTheOptimum(t *testing.T) {
	if optimal := againstBruteForce(t, 8, 3, attack.ByGradients, attack.ByMasks, attack.Unsteered); optimal < 10 {
		t.Errorf("%d of 12 searches are optimal", optimal)
	}
}

func TestOneTargetNeedsNoMoreFlipsThanItsCounterfactual(t *testing.T) {
	model := fx.Model("gcn")
	search, several := attack.Search{Budget: attack.BudgetOf(6, model.Graph()), Effort: 0.01}, 0
	for _, only := range []attack.Action{"", attack.Delete} {
		e := explain.Counterfactual{Insertions: only == "", Most: 6, Effort: search.Effort}
		for _, mask := range fx.Must(e.Explain(t.Context(), model, nil, device.Job{})).Nodes {
			if len(mask.Edges) < 2 {
				continue
			}
			threat := attack.Threat{Targets: []int{mask.Node}, Labels: gnn.PredictedLabels, Limits: attack.Limits{Only: only}}
			flips := fx.Must(run(t, search, model, threat)).Flips
			class := fx.Must(fx.Must(model.Apply(flips)).Predict(device.Job{})).Labels()[mask.Node]
			if several++; class == mask.Class || flips.Total() > len(mask.Edges) {
				t.Errorf("node %d: %v gives it class %d, but %v takes %d away", mask.Node, flips, class, mask.Edges, mask.Class)
			}
			threat.Limits.PerDegree = 0.5
			fx.Must(run(t, search, model, threat)) // which checks the limits
		}
	}
	if several == 0 {
		t.Error("no node needs two flips")
	}
}

func TestSearchDoesNotDependOnTheCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	flips := func(cores int, seed uint64) graphs.Flips {
		runtime.GOMAXPROCS(cores)
		return fx.Must(attack.Run(t.Context(), attack.Search{Budget: 0.05, Effort: 0.01}, ring(2000), attack.Threat{},
			device.Job{Seed: seed})).Flips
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
