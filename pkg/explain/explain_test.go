package explain_test

import (
	"context"
	"fmt"
	"math"
	"os"
	"reflect"
	"slices"
	"testing"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/datasets"
	"github.com/gnnprobe/gnnprobe/internal/engine"
	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/internal/layout/field"
	"github.com/gnnprobe/gnnprobe/internal/layout/occlude"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

func ExampleGNNExplainer() {
	ctx := context.Background()
	g, _ := datasets.Load(ctx, "demo")
	model, _, _ := gnn.Training{}.Fit(ctx, gnn.GCN{}, g, device.Job{})
	onGraph, _ := model.On(g)
	masks, _ := explain.GNNExplainer{TopK: 2}.Explain(ctx, onGraph, nil, device.Job{})
	fmt.Println(len(masks.Nodes), "nodes explained; node 0 by", len(masks.Nodes[0].Edges), "edges")
	// Output: 2000 nodes explained; node 0 by 2 edges
}

func ExampleMasks_WriteCSV() {
	g, _ := graphs.New(graphs.Data{Nodes: 2, IDs: []string{"Ada", "Bo, Jr."}})
	masks := explain.Masks{Nodes: []explain.Mask{{Node: 0, Edges: []explain.Edge{{Source: 1, Weight: 0.75}, {Target: 1, Weight: 0.25}}}}}
	_ = masks.WriteCSV(os.Stdout, g)
	fmt.Println(masks.Nodes[0].Links(g), masks.Above(0.25).NumWeights(), masks.Top(1).Important())
	// Output:
	// node,source,target,weight
	// Ada,"Bo, Jr.",Ada,0.75
	// Ada,Ada,"Bo, Jr.",0.25
	// map[{0 1}:0.75] 1 [0 1]
}

var (
	baselines = []explain.Explainer{
		explain.Saliency{}, explain.IntegratedGradients{Steps: 4, Features: gnn.PerNode}, explain.Occlusion{},
		explain.Attention{}, explain.Random{},
	}
	explainers = append([]explain.Explainer{
		explain.GNNExplainer{}, explain.GNNExplainer{Features: gnn.PerFeature}, explain.PGExplainer{Epochs: 3}, explain.Learned{Epochs: 3},
	}, baselines...)
)

// suits reports whether e can explain a.
func suits(e explain.Explainer, a gnn.Architecture) bool {
	return e != explain.Attention{} || a == gnn.GAT{}
}

// kindFor names a reference model that e can explain.
func kindFor(e explain.Explainer) string {
	if suits(e, gnn.GCN{}) {
		return "gcn"
	}
	return "gat"
}

// weights lists a mask's weights by their edges, not by their rank.
func weights(mask explain.Mask) (list []float32) {
	for _, e := range slices.SortedFunc(slices.Values(mask.Edges),
		func(a, b explain.Edge) int { return int(a.Source-b.Source)<<20 + int(a.Target-b.Target) }) {
		list = append(list, e.Weight)
	}
	return list
}

func TestAMaskDoesNotDependOnTheOtherTargets(t *testing.T) {
	fx.OnBackends(t, func(t *testing.T, job device.Job) {
		for _, e := range explainers {
			path := fx.Tiny(fx.Must(gnn.Options{Kind: kindFor(e)}.Architecture()), []int{0, 1, 2}, 0, 1, 1, 2)
			for _, together := range fx.Must(e.Explain(t.Context(), path, []int{2, 0}, job)).Nodes {
				alone := fx.Must(e.Explain(t.Context(), path, []int{together.Node}, job)).Nodes[0]
				fx.Near(t, gnn.Name(e), append(weights(together), 0), append(weights(alone), 0), 1e-5)
			}
		}
	})
}

func TestASmallMemoryBudgetChangesNoMask(t *testing.T) {
	model := fx.Model("sage")
	memory := 100_000 * device.Job{}.On().Workers()
	if chunks := fx.Must(field.Chunks(device.Job{}.On(), engine.Of(model), model.Graph().Nodes(), gnn.NoFeatures,
		memory)); len(chunks) < 3 {
		t.Fatalf("only %d chunks", len(chunks))
	}
	for _, within := range []func(memory int) explain.Explainer{
		func(memory int) explain.Explainer { return explain.GNNExplainer{Epochs: 30, Memory: memory} },
		func(memory int) explain.Explainer { return explain.Saliency{Memory: memory} },
		func(memory int) explain.Explainer { return explain.IntegratedGradients{Memory: memory} },
		func(memory int) explain.Explainer { return explain.Occlusion{Memory: 2 * memory} },
	} {
		whole := fx.Must(within(0).Explain(t.Context(), model, nil, device.Job{}))
		for v, mask := range fx.Must(within(memory).Explain(t.Context(), model, nil, device.Job{})).Nodes[:47] {
			fx.Near(t, fmt.Sprint(whole.Method, " on node ", v), append(weights(mask), 0), append(weights(whole.Nodes[v]), 0), 1e-4)
		}
		_, err := within(1000).Explain(t.Context(), model, []int{0}, device.Job{})
		fx.Fails(t, err, "node 0 needs about", "memory budget")
	}
}

func TestMasksFollowTheSeedAndTheWeights(t *testing.T) {
	for _, e := range explainers {
		model := fx.Model(kindFor(e))
		before, checksum := fx.Must(model.Predict(device.Job{})), model.Graph().Checksum()
		run := func(b *gnn.Binding, seed uint64) *explain.Masks {
			return fx.Must(e.Explain(t.Context(), b, nil, device.Job{Seed: seed}))
		}
		if first := run(model, 0); !reflect.DeepEqual(first, run(model, 0)) ||
			reflect.DeepEqual(first, run(model, 1)) == explain.UsesSeed(e) ||
			reflect.DeepEqual(first, run(fx.Model(kindFor(e)+"-start"), 0)) {
			t.Errorf("%s: the same call differs, other weights do not, or another seed belies UsesSeed", gnn.Name(e))
		}
		if !reflect.DeepEqual(before, fx.Must(model.Predict(device.Job{}))) || checksum != model.Graph().Checksum() {
			t.Errorf("%s changed the model or the graph", gnn.Name(e))
		}
	}
}

func TestTopKIsThePrefixOfTheWholeMask(t *testing.T) {
	top := func(k int) (all []*explain.Masks) {
		for _, e := range []explain.Explainer{
			explain.GNNExplainer{TopK: k}, explain.Saliency{TopK: k}, explain.IntegratedGradients{TopK: k},
			explain.Occlusion{TopK: k}, explain.Attention{TopK: k}, explain.Random{TopK: k},
		} {
			all = append(all, fx.Must(e.Explain(t.Context(), fx.Model("gat"), nil, device.Job{})))
		}
		return all
	}
	whole := top(0)
	for _, k := range []int{2, 12} {
		for i, cut := range top(k) {
			if !slices.EqualFunc(cut.Nodes, whole[i].Top(k).Nodes, func(a, b explain.Mask) bool { return slices.Equal(a.Edges, b.Edges) }) {
				t.Errorf("%s: the top %d differ", cut.Method, k)
			}
		}
	}
}

func TestTheSmallestGraphs(t *testing.T) {
	fx.OnBackends(t, func(t *testing.T, job device.Job) {
		for _, a := range fx.Architectures {
			for _, e := range explainers {
				if !suits(e, a) {
					continue
				}
				pair := fx.Must(e.Explain(t.Context(), fx.Tiny(a, []int{0, 1, 2}, 0, 1), nil, job))
				none := fx.Must(e.Explain(t.Context(), fx.Tiny(a, []int{0, 1}), nil, job))
				fewest := 2
				switch e.(type) {
				case explain.IntegratedGradients, explain.Occlusion: // an edge may count against the class
					fewest = 0
				}
				if n := len(pair.Nodes[0].Edges); n < fewest || n > 2 || len(pair.Nodes[2].Edges) != 0 || len(none.Nodes) != 2 ||
					none.NumWeights() != 0 {
					t.Errorf("%s on %s: got %v and %v", gnn.Name(e), a, pair.Nodes, none.Nodes)
				}
			}
		}
	})
}

func TestASelfLoopAndARepeatedLinkChangeNoMask(t *testing.T) {
	labels := []int{0, 1, 2}
	for _, a := range fx.Architectures {
		clean, messy := fx.Tiny(a, labels, 0, 1, 1, 2, 2, 0), fx.Tiny(a, labels, 0, 1, 1, 1, 1, 2, 2, 0, 0, 1)
		for _, e := range slices.DeleteFunc(slices.Clone(explainers), func(e explain.Explainer) bool { return !suits(e, a) }) {
			want := fx.Must(e.Explain(t.Context(), clean, nil, device.Job{}))
			if got := fx.Must(e.Explain(t.Context(), messy, nil, device.Job{})); !reflect.DeepEqual(got, want) || got.NumWeights() == 0 {
				t.Errorf("%s on %s: got %v, want %v", gnn.Name(e), a, got.Nodes, want.Nodes)
			}
		}
	}
}

func TestUnrelatedNodesCostTheOptimiserNothing(t *testing.T) {
	ends := []int{0, 1, 1, 2, 2, 3, 3, 4}
	for v := 5; v < 100_004; v++ {
		ends = append(ends, v, v+1)
	}
	model := fx.Tiny(gnn.GCN{}, make([]int, 100_005), ends...)
	fx.Must(device.Job{}.On().Compile(func(trace *device.Trace) []*graph.Node {
		fields := field.New(trace, engine.Of(model), []int{2}, gnn.NoFeatures)
		logits := fields.Logits(graph.Ones(trace.Graph, device.Shape(fields.Slots, 1)))
		occluded := occlude.New(trace, engine.Of(model), []int{2}).Logits
		for _, node := range trace.Graph.Nodes() {
			if node.Shape().Size() > 500 {
				t.Errorf("the program has a tensor of shape %s", node.Shape())
			}
		}
		return []*graph.Node{logits, occluded}
	})).Close()
}

func TestPGExplainerReportsACollapse(t *testing.T) {
	masks := fx.Must(explain.PGExplainer{Size: new(1000.0), Rate: 0.3, Batch: 4}.Explain(t.Context(), fx.Model("gcn"), nil, device.Job{}))
	hub := masks.Nodes[0].Edges
	byEnds := slices.IsSortedFunc(hub, func(a, b explain.Edge) int { return int(a.Target - b.Target) })
	if masks.Warning == "" || byEnds || slices.ContainsFunc(hub, func(e explain.Edge) bool { return !(e.Weight >= explain.Floor) }) {
		t.Errorf("warning %q, edges %v", masks.Warning, hub)
	}
}

func TestBadRequestsNameTheirCause(t *testing.T) {
	deaf := gnn.Stack{Layer: func(p gnn.Params, _ gnn.Layout, x gnn.Nodes, width int) gnn.Nodes {
		return p.Linear("lin", gnn.Glorot, x, width)
	}}
	try := func(e explain.Explainer, b *gnn.Binding, targets ...int) error {
		_, err := e.Explain(t.Context(), b, targets, device.Job{})
		return err
	}
	for _, e := range explainers {
		fx.Fails(t, try(e, fx.Tiny(deaf, []int{0, 1}, 0, 1)), "ignores the edge mask")
		fx.Fails(t, try(e, fx.Model(kindFor(e)), 48), "no node 48")
		fx.Fails(t, try(e, fx.Model(kindFor(e)), 3, 3), "node 3 is listed twice")
	}
	fx.Fails(t, try(explain.GNNExplainer{TopK: -1}, fx.Model("gcn")), "top -1")
	fx.Fails(t, try(explain.GNNExplainer{Features: "all"}, fx.Model("gcn")), `feature mask "all"`)
	fx.Fails(t, try(explain.Attention{}, fx.Model("gcn")), "no attention")
	fx.Fails(t, try(explain.IntegratedGradients{Steps: -1}, fx.Model("gcn")), "steps, not -1")
	fx.Fails(t, try(explain.Occlusion{Score: "odds"}, fx.Model("gcn")), `score "odds"`)
	fx.Fails(t, try(explain.Random{Labels: "guessed"}, fx.Model("gcn")), `labels "guessed"`)
}

func TestLearnedAgreesWithGNNExplainerOnOtherNodes(t *testing.T) {
	g := fx.Must(datasets.Load(t.Context(), "demo"))
	model, _, err := gnn.Training{}.Fit(t.Context(), gnn.GCN{}, g, device.Job{})
	b, taught := fx.Must(fx.Must(model, err).On(g)), explain.Learned{}.Taught(g, 0)
	others := slices.DeleteFunc(g.Nodes(), func(v int) bool { return slices.Contains(taught, v) })
	want := fx.Must(explain.GNNExplainer{}.Explain(t.Context(), b, others, device.Job{}))
	var same, high, all float64
	for i, mask := range fx.Must(explain.Learned{}.Explain(t.Context(), b, others, device.Job{})).Nodes {
		got := weights(mask)
		for k, w := range weights(want.Nodes[i]) {
			if all++; (w > 0.5) == (got[k] > 0.5) {
				same++
			}
			high += math.Round(float64(w))
		}
	}
	if t.Log(same/all, high/all); same < max(high, all-high)+0.15*all {
		t.Errorf("%.2f of the weights fall on the right side of one half, and %.2f are above it", same/all, high/all)
	}
}
