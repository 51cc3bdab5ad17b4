package explain

import (
	"fmt"
	"math"
	"slices"
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// judged is what bench/explainers.py wrote for one model.
type judged struct {
	Masks []struct {
		Method       string
		Score        Score
		Node         int
		Features     gnn.FeatureMask
		Edges, Cells []float32
	}
	Fidelities []struct {
		Labels                                    gnn.Labels
		Soft                                      map[gnn.FeatureMask][]float64
		Sparsities, Plus, Minus, Characterisation []float64
		Area                                      float64
	}
	AUC AUC
}

func eachJudged(t *testing.T, test func(t *testing.T, model *gnn.Binding, want judged, job device.Job)) {
	all := fx.Answers[map[string]judged]("explainers")
	fx.OnBackends(t, func(t *testing.T, job device.Job) {
		for _, name := range fx.AllModels {
			t.Run(name, func(t *testing.T) { test(t, fx.Model(name), all[name], job) })
		}
	})
}

// overLargest turns attributions into weights.
func overLargest(attributions []float32) (weights []float32) {
	largest := max(slices.Max(attributions), math.SmallestNonzeroFloat32)
	for _, a := range attributions {
		weights = append(weights, max(a, 0)/largest)
	}
	return weights
}

func TestBaselinesMatchPyG(t *testing.T) {
	g, edges := fx.Small()
	eachJudged(t, func(t *testing.T, model *gnn.Binding, answers judged, job device.Job) {
		explained := map[Explainer]*Masks{}
		for _, want := range answers.Masks {
			e := map[string]Explainer{
				"saliency":   Saliency{Score: want.Score, Features: want.Features},
				"integrated": IntegratedGradients{Score: want.Score, Features: want.Features},
				"occlusion":  Occlusion{Score: want.Score}, "attention": Attention{},
			}[want.Method]
			if explained[e] == nil {
				explained[e] = fx.Must(e.Explain(t.Context(), model, nil, job))
			}
			got, what := explained[e].Nodes[want.Node], fmt.Sprintf("%#v on node %d", e, want.Node)
			if want.Method != "attention" {
				want.Edges = overLargest(want.Edges)
			}
			if fx.Near(t, what, inOrder(got, edges), want.Edges, 1e-4); want.Cells != nil {
				cells := make([]float32, len(want.Cells))
				for _, f := range got.Features {
					cells[int(f.Node)*g.Features().Width()+int(f.Feature)] = f.Weight
				}
				fx.Near(t, what, cells, overLargest(want.Cells), 1e-4)
			}
		}
		if len(explained) < 3 {
			t.Errorf("only %d explainers were checked", len(explained))
		}
	})
}

// pattern is the i-th weight of node v in bench/explainers.py.
func pattern(v, i int) float32 { return float32((31*v+89*i)%251+1) / 252 }

// patterned returns masks over the whole reference graph, as PyG's are.
func patterned(classes []int, features gnn.FeatureMask) *Masks {
	g, edges := fx.Small()
	masks, width := &Masks{}, g.Features().Width()
	for v, class := range classes {
		mask := Mask{Node: v, Class: class}
		for i, e := range edges {
			mask.Edges = append(mask.Edges, NewEdge(e, pattern(v, i)))
		}
		mask.Edges = heaviest(mask.Edges, 0)
		for i := range map[gnn.FeatureMask]int{gnn.PerNode: len(classes), gnn.PerFeature: width,
			gnn.PerEntry: len(classes) * width}[features] {
			f := Feature{int32(i / width), int32(i % width), pattern(v, i)}
			switch features {
			case gnn.PerNode:
				f.Node, f.Feature = int32(i), gnn.All
			case gnn.PerFeature:
				f.Node = gnn.All
			}
			mask.Features = append(mask.Features, f)
		}
		masks.Nodes = append(masks.Nodes, mask)
	}
	return masks
}

func TestFidelityMatchesPyG(t *testing.T) {
	eachJudged(t, func(t *testing.T, model *gnn.Binding, answers judged, job device.Job) {
		for _, want := range answers.Fidelities[:2] {
			classes := fx.Must(model.Labels(want.Labels, job))
			for features, pair := range want.Soft {
				got := fx.Must(SoftFidelity(t.Context(), model, patterned(classes, features), job))
				fx.Near(t, fmt.Sprintf("%s labels and the feature mask %q", want.Labels, features),
					[]float64{got.Plus, got.Minus}, pair, 1e-6)
			}
			curve := fx.Must(FidelityCurve(t.Context(), model, patterned(classes, gnn.NoFeatures), want.Sparsities, job))
			for i, f := range curve.Fidelities {
				fx.Near(t, fmt.Sprint(want.Labels, " labels at ", want.Sparsities[i]),
					[]float64{f.Plus, f.Minus, f.Characterisation(), curve.Area()},
					[]float64{want.Plus[i], want.Minus[i], want.Characterisation[i], want.Area}, 1e-6)
			}
		}
	})
}

func TestAUCMatchesPyG(t *testing.T) {
	for name, want := range fx.Answers[map[string]judged]("explainers") {
		model := fx.Model(name)
		var star []graphs.Link
		for _, u := range model.Graph().Neighbours(20) {
			star = append(star, graphs.Link{U: 20, V: u})
		}
		masks := patterned(model.Graph().Labels(), gnn.NoFeatures)
		for _, mask := range masks.Nodes {
			for i, e := range mask.Edges {
				mask.Edges[i].Weight = float32(int(4*e.Weight)) / 4
			}
		}
		got := fx.Must(MotifAUC(model, masks.Above(0), [][]graphs.Link{star}))
		fx.Near(t, name, []float64{got.Pooled, got.PerNode}, []float64{want.AUC.Pooled, want.AUC.PerNode}, 1e-6)
	}
}
