package explain_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"regexp"
	"strconv"
	"testing"

	"github.com/gnnprobe/gnnprobe/datasets"
	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

func ExampleFidelityCurve() {
	ctx := context.Background()
	g, _ := datasets.Load(ctx, "demo")
	model, _, _ := gnn.Training{}.Fit(ctx, gnn.GCN{}, g, device.Job{})
	onGraph, _ := model.On(g)
	for _, e := range []explain.Explainer{explain.Occlusion{}, explain.Random{}} {
		masks, _ := e.Explain(ctx, onGraph, nil, device.Job{})
		curve, _ := explain.FidelityCurve(ctx, onGraph, masks, []float64{0.8}, device.Job{})
		fmt.Println(e, "keeps nine classes in ten:", curve.Fidelities[0].Minus < 0.1)
	}
	// Output:
	// Occlusion keeps nine classes in ten: true
	// Random keeps nine classes in ten: false
}

// path is 0-1-2-3. The edges that reach node 0 are 1 to 0, 0 to 1 and 2 to 1.
func path() *gnn.Binding { return fx.Tiny(gnn.GCN{}, []int{0, 1, 2, 0}, 0, 1, 1, 2, 2, 3) }

func edge(source, target int, weight float32) explain.Edge {
	return explain.NewEdge(graphs.Edge{Source: source, Target: target}, weight)
}

func ofNode0(edges ...explain.Edge) *explain.Masks {
	return &explain.Masks{Nodes: []explain.Mask{{Edges: edges}}}
}

func TestStabilityIsTheOverlapOfTheKeptEdges(t *testing.T) {
	a := ofNode0(edge(1, 0, 0.9), edge(0, 1, 0.5), edge(2, 1, 0.1))
	b := ofNode0(edge(1, 2, 1), edge(2, 1, 0.9), edge(1, 0, 0.5)) // its first edge cannot reach the node
	for sparsity, want := range map[float64]float64{0: (1 + 2.0/3 + 2.0/3) / 3, 0.4: (1 + 1.0/3 + 1.0/3) / 3, 0.7: 1.0 / 3} {
		fx.Near(t, fmt.Sprint("at ", sparsity), []float64{fx.Must(explain.Stability(path(), sparsity, a, a, b))}, []float64{want}, 1e-12)
	}
	if got := fx.Must(explain.Stability(path(), 1, a, b)); !math.IsNaN(got) {
		t.Errorf("empty explanations have the stability %v", got)
	}
}

func TestACurveWithoutAnAreaSaysSo(t *testing.T) {
	one := explain.Curve{Sparsities: []float64{0.5}, Fidelities: []explain.Fidelity{{0.5, 0.5}}}
	hopeless := explain.Curve{Sparsities: []float64{0, 1}, Fidelities: []explain.Fidelity{{0.5, 0.5}, {0, 1}}}
	if !math.IsNaN(one.Area()) || !math.IsNaN(hopeless.Area()) || hopeless.Fidelities[1].Characterisation() != 0 {
		t.Errorf("got %v, %v and %v", one.Area(), hopeless.Area(), hopeless.Fidelities[1].Characterisation())
	}
}

func TestMetricsRefuseBadInput(t *testing.T) {
	model, good, motifs := path(), ofNode0(edge(1, 0, 1)), [][]graphs.Link{{{U: 0, V: 1}}}
	failure := func(_ any, err error) error { return err }
	curve := func(masks *explain.Masks, sparsities ...float64) error {
		return failure(explain.FidelityCurve(t.Context(), model, masks, sparsities, device.Job{}))
	}
	for cause, masks := range map[string]*explain.Masks{
		"no masks":             nil,
		"no node 4":            {Nodes: []explain.Mask{{Node: 4}}},
		"listed twice":         {Nodes: []explain.Mask{{}, {}}},
		"class 3":              {Nodes: []explain.Mask{{Class: 3}}},
		"edge 2 to 0":          ofNode0(edge(2, 0, 1)),
		"edge 0 to 9":          ofNode0(edge(0, 9, 1)),
		"weight NaN":           ofNode0(edge(1, 0, float32(math.NaN()))),
		"heaviest edges first": ofNode0(edge(1, 0, 0.1), edge(0, 1, 0.2)),
	} {
		fx.Fails(t, curve(masks, 0.5), cause)
		fx.Fails(t, failure(explain.SoftFidelity(t.Context(), model, masks, device.Job{})), cause)
		fx.Fails(t, failure(explain.Stability(model, 0.5, good, masks)), cause)
		fx.Fails(t, failure(explain.MotifAUC(model, masks, motifs)), cause)
	}
	mixed := &explain.Masks{Nodes: []explain.Mask{{Features: []explain.Feature{{gnn.All, 0, 1}, {0, gnn.All, 1}}}}}
	for cause, err := range map[string]error{
		"not 80":              curve(good, 80),
		"not [0.5 0.1]":       curve(good, 0.5, 0.1),
		"of one kind":         failure(explain.SoftFidelity(t.Context(), model, mixed, device.Job{})),
		"two runs":            failure(explain.Stability(model, 0.5, good)),
		"the same nodes":      failure(explain.Stability(model, 0.5, good, &explain.Masks{Nodes: []explain.Mask{{Node: 1}}})),
		"link 0-2":            failure(explain.MotifAUC(model, good, [][]graphs.Link{{{U: 0, V: 2}}})),
		"1 is in two motifs":  failure(explain.MotifAUC(model, good, [][]graphs.Link{{{U: 0, V: 1}}, {{U: 1, V: 2}}})),
		"nodes in the motifs": failure(explain.MotifAUC(model, good, [][]graphs.Link{{{U: 2, V: 3}}})),
	} {
		fx.Fails(t, err, cause)
	}
}

func TestCancellingStopsTheBaselinesAndFidelity(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, e := range baselines {
		if _, err := e.Explain(ctx, fx.Model("gat"), nil, device.Job{}); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", e, err)
		}
	}
	if _, err := explain.SoftFidelity(ctx, path(), ofNode0(), device.Job{}); !errors.Is(err, context.Canceled) {
		t.Errorf("fidelity: got %v", err)
	}
}

// The settings are those of notebooks/explainers.ipynb, chosen on seeds 100 to 104.
func TestPGExplainerFindsHousesAndCycles(t *testing.T) {
	const seeds = 2
	counter := gnn.Stack{Layer: sumConv, Depth: 3, Hidden: 20, Dropout: new(0.0)}
	for _, benchmark := range []datasets.Benchmark{datasets.BAShapes, datasets.TreeCycles} {
		var means [2]float64
		for seed := range uint64(seeds) {
			planted, job := fx.Must(benchmark.Generate(seed)), device.Job{Seed: seed}
			model, _, err := gnn.Training{Epochs: 500}.Fit(t.Context(), counter, planted.Graph, job)
			b := fx.Must(fx.Must(model, err).On(planted.Graph))
			for i, e := range []explain.Explainer{explain.PGExplainer{Entropy: new(0.0), Epochs: 10, Sample: 128, Batch: 8},
				explain.Random{}} {
				masks := fx.Must(e.Explain(t.Context(), b, explain.MotifNodes(planted.Motifs...), job))
				means[i] += fx.Must(explain.MotifAUC(b, masks, planted.Motifs)).Pooled / seeds
			}
		}
		if t.Log(benchmark, means); means[0] < 0.95 || math.Abs(means[1]-0.5) > 0.03 {
			t.Errorf("%s: the AUC is %.3f, and %.3f for random masks", benchmark, means[0], means[1])
		}
	}
}

// The graph has Chameleon's nodes and largest degree, and more mask weights than its 6.7 million.
func TestEveryNodeAroundHubsIsExplainedWithinTwoGigabytes(t *testing.T) {
	const nodes, hubs, degree = 2277, 13, 732
	var ends []int
	for hub := range hubs {
		for i := range degree {
			ends = append(ends, hub, hubs+(hub*173+i)%(nodes-hubs))
		}
	}
	model := fx.Tiny(gnn.GCN{}, make([]int, nodes), ends...)
	// The optimiser's loop reuses its memory, so a few epochs need as much as 200.
	masks := fx.Must(explain.GNNExplainer{Epochs: 3}.Explain(t.Context(), model, nil, device.Job{}))
	occluded := fx.Must(explain.Occlusion{TopK: 2}.Explain(t.Context(), model, nil, device.Job{}))
	peak := peakBytes(t)
	if t.Log(peak>>20, "MB"); masks.NumWeights() < 6_700_000 || occluded.NumWeights() < nodes || peak > 2e9 {
		t.Errorf("%d and %d weights took %d MB", masks.NumWeights(), occluded.NumWeights(), peak>>20)
	}
}

// peakBytes asks the system, since the backend keeps its tensors outside Go's heap.
func peakBytes(t *testing.T) int64 {
	status, err := os.ReadFile("/proc/self/status")
	found := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(status)
	if err != nil || found == nil {
		t.Skip("skipped: measuring the peak memory needs Linux")
	}
	return fx.Must(strconv.ParseInt(string(found[1]), 10, 64)) << 10
}
