package explain_test

import (
	"context"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/combin"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

func ExampleDeletion() {
	model := fx.Model("gcn")
	masks := fx.Must(explain.Deletion{}.Explain(context.Background(), model, []int{3}, device.Job{}))
	mask := masks.Nodes[0]
	fmt.Println(mask.ByLink, len(mask.For())+len(mask.Against()) == len(mask.Edges))
	// Output: true true
}

func TestDeletionWeighsEachLinkByItsFall(t *testing.T) {
	fx.OnBackends(t, func(t *testing.T, job device.Job) {
		for name, e := range smallEdits() {
			for _, mask := range fx.Must(explain.Deletion{}.Explain(t.Context(), e.Binding, e.nodes(), job)).Nodes {
				v, class := mask.Node, e.class(mask.Node, 0)
				for i, edge := range mask.Edges {
					fall := e.logOdds(v, class, 0) - e.logOdds(v, class, e.subset(edge))
					if raised := i < 3 && float64(edge.Weight) > fall; !raised && math.Abs(float64(edge.Weight)-fall) > 1e-3 {
						t.Errorf("%s, node %d: link %d weighs %v, but its fall is %v", name, v, i, edge.Weight, fall)
					}
				}
				listed := e.subset(mask.Edges...)
				for i, l := range e.links {
					if fall := e.logOdds(v, class, 0) - e.logOdds(v, class, 1<<i); l.V == v && math.Abs(fall) > 1e-3 && listed&(1<<i) == 0 {
						t.Errorf("%s, node %d: link %v is missing", name, v, l)
					}
				}
				if mask.Class != class || bits.OnesCount(listed) != len(mask.Edges) {
					t.Errorf("%s, node %d: class %d and links %v", name, v, mask.Class, mask.Edges)
				}
			}
		}
	})
}

func TestDeletionsLeadersAreTheBestTogether(t *testing.T) {
	for name, e := range smallEdits() {
		whole := fx.Must(explain.Deletion{}.Explain(t.Context(), e.Binding, e.nodes(), device.Job{}))
		for _, k := range []int{2, 3} {
			for i, mask := range fx.Must(explain.Deletion{TopK: k}.Explain(t.Context(), e.Binding, e.nodes(), device.Job{})).Nodes {
				rivals, v := whole.Nodes[i].For(), mask.Node
				if len(rivals) < k || len(rivals) > 7 {
					continue
				}
				chosen := e.subset(mask.Edges...)
				for _, places := range combin.Combinations(len(rivals), k) {
					var other uint
					for _, place := range places {
						other |= e.subset(rivals[place])
					}
					otherChanges, chosenChanges := e.class(v, other) != mask.Class, e.class(v, chosen) != mask.Class
					lower := e.logOdds(v, mask.Class, other) < e.logOdds(v, mask.Class, chosen)-1e-3
					if otherChanges && !chosenChanges || otherChanges == chosenChanges && lower {
						t.Errorf("%s, node %d: links %b do more than %b", name, v, other, chosen)
					}
				}
			}
		}
	}
}

func TestMasksOfLinksDoNotDependOnTheOtherTargets(t *testing.T) {
	for name, model := range map[string]*gnn.Binding{
		"gcn": fx.Model("gcn-3-layers"), "directed": fx.Untrained(fx.ModelKinds()["out-degrees"], fx.Tangled(40, fx.AsListed, 1)),
	} {
		for _, e := range []explain.Explainer{explain.Deletion{}, explain.Deletion{Reach: 1}, explain.Shapley{Samples: 64}, explain.PageRank{}} {
			all := fx.Must(e.Explain(t.Context(), model, nil, device.Job{}))
			for _, v := range []int{0, 7, 20} {
				got, want := fx.Must(e.Explain(t.Context(), model, []int{v}, device.Job{})).Nodes[0], all.Nodes[v]
				for l, weight := range want.Links(model.Graph()) {
					fx.Near(t, fmt.Sprint(name, e, v, l), []float32{got.Links(model.Graph())[l]}, []float32{weight}, 1e-4)
				}
			}
			fx.Must(explain.FidelityCurve(t.Context(), model, all, []float64{0.5}, device.Job{})) // which holds masks to their contract
		}
	}
}

func TestShapleyValuesAreThoseOfTheDefinition(t *testing.T) {
	fx.OnBackends(t, func(t *testing.T, job device.Job) {
		for name, e := range smallEdits() {
			masks := fx.Must(explain.Shapley{Score: explain.Probability}.Explain(t.Context(), e.Binding, e.nodes()[:5], job))
			for _, mask := range masks.Nodes {
				players, n := e.subset(mask.Edges...), len(mask.Edges)
				score := func(present uint) float64 { return e.probability(mask.Node, mask.Class, players&^present) }
				got, want := make([]float64, n), make([]float64, n)
				for i, edge := range mask.Edges {
					own := e.subset(edge)
					for present := range e.all() + 1 {
						if present&^players == 0 && present&own == 0 {
							want[i] += (score(present|own) - score(present)) / float64(n*combin.Binomial(n-1, bits.OnesCount(present)))
						}
					}
					got[i] = float64(edge.Weight)
				}
				got = append(got, float64(mask.Shares.Whole), float64(mask.Shares.Bare))
				fx.Near(t, name, got, append(want, score(players), e.probability(mask.Node, mask.Class, e.all())), 1e-4)
				if !mask.Shares.Exact {
					t.Errorf("%s: the values of %d links are not exact", name, n)
				}
			}
		}
	})
}

func TestSampledShapleyValuesAddUpAndAgree(t *testing.T) {
	model := fx.Model("gcn")
	run := func(seed uint64) explain.Mask {
		return fx.Must(explain.Shapley{}.Explain(t.Context(), model, []int{0}, device.Job{Seed: seed})).Nodes[0]
	}
	mask, other := run(0), run(1).Links(model.Graph())
	var sum, squares float64
	for l, weight := range mask.Links(model.Graph()) {
		sum, squares = sum+float64(weight), squares+math.Pow(float64(weight-other[l]), 2)
	}
	fx.Near(t, "the sum", []float64{sum}, []float64{float64(mask.Shares.Whole - mask.Shares.Bare)}, 1e-4)
	spread := math.Sqrt(squares / float64(2*len(other)))
	if ratio := float64(mask.Shares.Error) / spread; mask.Shares.Exact || !(ratio > 0.5 && ratio < 2) {
		t.Errorf("two seeds differ as by an error of %v, but the estimate is %+v", spread, mask.Shares)
	}
}

func TestDeletionFidelityIsThatOfTheEditedGraphs(t *testing.T) {
	fx.OnBackends(t, func(t *testing.T, job device.Job) {
		for _, name := range []string{"gat", "sage", "maximum"} { // in these, no link beyond the field matters
			e := smallEdits()[name]
			masks := fx.Must(explain.Random{}.Explain(t.Context(), e.Binding, e.nodes(), job))
			var changed, fall, alone float64
			for _, mask := range masks.Nodes {
				links, v, share := mask.OfLinks(e.Graph()).Edges, mask.Node, 1/float64(len(masks.Nodes))
				top := e.subset(links[:min(len(links), 2)]...)
				fall += share * (e.probability(v, mask.Class, 0) - e.probability(v, mask.Class, top))
				if e.class(v, top) != mask.Class {
					changed += share
				}
				if e.class(v, e.all()&^top) != mask.Class {
					alone += share
				}
			}
			got := fx.Must(explain.DeletionFidelity(t.Context(), e.Binding, masks, 2, job))
			fx.Near(t, name, []float64{got.Changed, got.Fall, got.ChangedAlone}, []float64{changed, fall, alone}, 1e-5)
		}
	})
}

func TestAnyClassCanBeExplained(t *testing.T) {
	e := smallEdits()["gcn"]
	class := (e.class(0, 0) + 1) % e.Model().Classes()
	labels := gnn.Class(e.Graph().ClassName(class))
	for _, explainer := range []explain.Explainer{
		explain.Deletion{Labels: labels}, explain.Shapley{Labels: labels}, explain.Counterfactual{Labels: labels},
		explain.Subgraph{Labels: labels}, explain.PageRank{Labels: labels}, explain.GNNExplainer{Labels: labels, Epochs: 2},
		explain.Occlusion{Labels: labels}, explain.Saliency{Labels: labels, Score: explain.Probability},
	} {
		if got := fx.Must(explainer.Explain(t.Context(), e.Binding, []int{0}, device.Job{})).Nodes[0]; got.Class != class {
			t.Errorf("%v explains class %d, not %d", explainer, got.Class, class)
		}
	}
	edges := fx.Must(explain.Deletion{Labels: labels}.Explain(t.Context(), e.Binding, []int{0}, device.Job{})).Nodes[0].Edges
	last := edges[len(edges)-1]
	fx.Near(t, "the fall", []float64{float64(last.Weight)}, []float64{e.logOdds(0, class, 0) - e.logOdds(0, class, e.subset(last))}, 1e-3)
}

func TestPageRankSolvesItsEquation(t *testing.T) {
	model := smallEdits()["gcn-3-layers"].Binding
	g, n := model.Graph(), model.Graph().NumNodes()
	system := mat.NewDense(n, n, nil)
	for v := range n {
		system.Set(v, v, 1)
	}
	for _, end := range g.Walker().Within(0, 2) {
		for _, u := range g.Neighbours(end) {
			system.Set(u, end, -0.85/float64(g.Degree(end)))
		}
	}
	var visits mat.VecDense
	fx.Must(0, visits.SolveVec(system, mat.NewVecDense(n, append([]float64{1}, make([]float64, n-1)...))))
	var got, want []float64
	for _, e := range fx.Must(explain.PageRank{}.Explain(t.Context(), model, []int{0}, device.Job{})).Nodes[0].Edges {
		got, want = append(got, float64(e.Weight)), append(want, visits.AtVec(int(e.Source))+visits.AtVec(int(e.Target)))
	}
	for i := range slices.Backward(want) {
		want[i] /= want[0]
	}
	fx.Near(t, "weights", got, want, 1e-5)
}

func TestMethodsThatDeleteRefuseBadSettings(t *testing.T) {
	for cause, e := range map[string]explain.Explainer{
		"cannot be -1":        explain.Deletion{Reach: -1},
		`unknown score "odd"`: explain.Deletion{Score: "odd"},
		`no class "none"`:     explain.Deletion{Labels: gnn.Class("none")},
		"samples, not 3":      explain.Shapley{Samples: 3},
		"take fewer samples":  explain.Shapley{Samples: 1 << 24, Memory: 1 << 20},
		"not -2 and 1":        explain.Counterfactual{Most: -2},
		"not 0 and NaN":       explain.Counterfactual{Effort: math.NaN()},
		"from 0 to 1, not 90": explain.Subgraph{Keep: 90},
	} {
		_, err := e.Explain(t.Context(), fx.Model("gcn"), nil, device.Job{})
		fx.Fails(t, err, cause)
	}
}
