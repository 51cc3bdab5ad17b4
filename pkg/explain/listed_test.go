package explain_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/internal/layout/whole"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

func quickExplainers() []explain.Explainer {
	return []explain.Explainer{
		explain.GNNExplainer{Epochs: 3, Features: gnn.PerFeature}, explain.PGExplainer{Epochs: 1}, explain.Learned{Epochs: 1},
		explain.Saliency{}, explain.IntegratedGradients{Steps: 2}, explain.Occlusion{}, explain.Attention{}, explain.Random{},
	}
}

// underMask runs the whole graph, which shares no code with the receptive fields.
func underMask(model *gnn.Binding, mask []float32) *gnn.Prediction {
	out := fx.Must(device.Job{}.On().Eval(func(t *device.Trace) []*graph.Node {
		return []*graph.Node{whole.Masked(t, engine.Of(model), mask)}
	}))
	return &gnn.Prediction{Logits: out[0], Classes: model.Model().Classes()}
}

// byID returns a mask's weight for each edge of g.
func byID(g *graphs.Graph, mask explain.Mask) []float32 {
	weights := make([]float32, g.NumEdges())
	for _, e := range mask.Edges {
		weights[g.EdgeID(e.InGraph())] = e.Weight
	}
	return weights
}

func TestFallsAndSlopesOfEachListedEdge(t *testing.T) {
	g := fx.Tangled(9, fx.AsListed, 0)
	for name, a := range fx.ModelKinds() {
		model, ones := fx.Untrained(a, g), slices.Repeat([]float32{1}, g.NumEdges())
		unmasked := underMask(model, ones)
		// compare takes the change in the logit when an edge's mask is at that level, and not 1.
		compare := func(e explain.Explainer, level float32, weigh func(fall float32) float32, tolerance float64) {
			masked := make([]*gnn.Prediction, len(ones))
			for id := range ones {
				masked[id] = underMask(model, slices.Replace(slices.Clone(ones), id, id+1, level))
			}
			fx.OnBackends(t, func(t *testing.T, job device.Job) {
				for _, targets := range [][]int{nil, {0}} { // under ten hops, these take different ways
					for _, mask := range fx.Must(e.Explain(t.Context(), model, targets, job)).Nodes {
						want := make([]float32, len(ones))
						for id := range want {
							want[id] = weigh(unmasked.Row(mask.Node)[mask.Class] - masked[id].Row(mask.Node)[mask.Class])
						}
						got, largest := byID(g, mask), slices.Max(want)
						for id := range got {
							got[id] *= largest
						}
						fx.Near(t, fmt.Sprint(e, ", ", name, ", node ", mask.Node), got, want, tolerance)
					}
				}
			})
		}
		compare(explain.Occlusion{Score: explain.Logit}, 0, func(fall float32) float32 { return max(fall, 0) }, 1e-5)
		const step = 0x1p-10
		compare(explain.Saliency{Score: explain.Logit}, 1-step, func(fall float32) float32 { return max(fall, -fall) / step }, 5e-3)
	}
}

func TestDeepOcclusionKeepsTheTopEdges(t *testing.T) {
	model := fx.Untrained(gnn.APPNP{}, fx.Tangled(12, fx.AsListed, 0))
	all := fx.Must(explain.Occlusion{}.Explain(t.Context(), model, nil, device.Job{})).Top(2)
	for i, mask := range fx.Must(explain.Occlusion{TopK: 2}.Explain(t.Context(), model, nil, device.Job{})).Nodes {
		if !slices.Equal(mask.Edges, all.Nodes[i].Edges) {
			t.Errorf("node %d keeps %v, want %v", mask.Node, mask.Edges, all.Nodes[i].Edges)
		}
	}
}

// A budget too small for all of a field's edges at once still has room for each in turn.
func TestDeepOcclusionFitsASmallBudget(t *testing.T) {
	g := fx.Tangled(30, fx.AsListed, 0)
	model, job := fx.Untrained(gnn.APPNP{}, g), device.Job{}
	roomy := fx.Must(explain.Occlusion{}.Explain(t.Context(), model, []int{0}, job))
	tight := fx.Must(explain.Occlusion{Memory: job.On().Workers() << 19}.Explain(t.Context(), model, []int{0}, job))
	fx.Near(t, "weights", byID(g, tight.Nodes[0]), byID(g, roomy.Nodes[0]), 1e-4)
}

func TestEveryExplainersFidelityOnAListedGraph(t *testing.T) {
	g := fx.Tangled(9, fx.AsListed, 1)
	for name, a := range fx.ModelKinds() {
		model := fx.Untrained(a, g)
		for _, e := range quickExplainers() {
			masks, err := e.Explain(t.Context(), model, nil, device.Job{})
			if errors.Is(err, gnn.ErrNoAttention) && name != "attention" {
				continue
			}
			if fx.Must(masks, err).NumWeights() == 0 {
				t.Errorf("%s, %s: the masks are empty", e, name)
			}
			var want explain.Fidelity
			for i, mask := range masks.Nodes {
				masks.Nodes[i].Features = nil
				weights := byID(g, mask)
				loses := func() float64 {
					if underMask(model, weights).Labels()[mask.Node] == mask.Class {
						return 0
					}
					return 1 / float64(len(masks.Nodes))
				}
				want.Minus += loses()
				for id := range weights {
					weights[id] = 1 - weights[id]
				}
				want.Plus += loses()
			}
			got := fx.Must(explain.SoftFidelity(t.Context(), model, masks, device.Job{}))
			fx.Near(t, fmt.Sprint(e, ", ", name), []float64{got.Plus, got.Minus}, []float64{want.Plus, want.Minus}, 1e-9)
		}
	}
}

func TestMetricsTellDirectionsAndCopiesApart(t *testing.T) {
	links := []graphs.Link{{U: 1, V: 0}, {U: 1, V: 0}, {U: 0, V: 1}, {U: 0, V: 0}, {U: 2, V: 0}}
	g := fx.Must(graphs.New(graphs.Data{
		Nodes: 3, Links: links, Classes: []string{"a", "b"}, Reading: graphs.Reading{Directed: true},
		Features: fx.Must(graphs.DenseFeatures([][]float32{{1}, {2}, {3}})),
	}))
	model, second := fx.Untrained(gnn.SAGE{}, g), explain.Edge{Source: 1, Copy: 1, Weight: 0.9}
	masks := ofNode0(second, edge(0, 1, 0.8), edge(0, 0, 0.7), edge(1, 0, 0.6), edge(2, 0, 0.5))

	if want := (map[graphs.Link]float32{{U: 1}: 0.9, {V: 1}: 0.8, {U: 2}: 0.5}); !maps.Equal(masks.Nodes[0].Links(g), want) {
		t.Errorf("the links are %v, want %v", masks.Nodes[0].Links(g), want)
	}
	// The motif's two edges outweigh three and one of the three others.
	fx.Near(t, "AUC", []float64{fx.Must(explain.MotifAUC(model, masks, [][]graphs.Link{links[:1]})).Pooled}, []float64{4.0 / 6}, 1e-9)
	if shared := fx.Must(explain.Stability(model, 0.8, masks, ofNode0(edge(1, 0, 1)))); shared != 0 {
		t.Errorf("two copies of an edge have a stability of %v", shared)
	}
	for text, bad := range map[string]*explain.Masks{
		"the edge 0 to 2, which":    ofNode0(edge(0, 2, 1)),
		"copy 2 of the edge 1 to 0": ofNode0(explain.Edge{Source: 1, Copy: 2}),
		"twice":                     ofNode0(edge(1, 0, 1), edge(1, 0, 1)),
	} {
		_, err := explain.SoftFidelity(t.Context(), model, bad, device.Job{})
		fx.Fails(t, err, text)
	}
}

func TestAModelWithoutHopsCannotBeExplained(t *testing.T) {
	model := fx.Untrained(gnn.MLP{}, fx.Tangled(9, graphs.Reading{}, 0))
	for _, e := range quickExplainers() {
		if _, err := e.Explain(t.Context(), model, nil, device.Job{}); !errors.Is(err, gnn.ErrIgnoresMask) {
			t.Errorf("%s: got %v", e, err)
		}
	}
}
