package explain_test

import (
	"slices"
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

func TestCounterfactualsAreTheSmallest(t *testing.T) {
	fx.OnBackends(t, func(t *testing.T, job device.Job) {
		sizes := map[int]int{}
		for name, e := range smallEdits() {
			for _, labels := range []gnn.Labels{gnn.PredictedLabels, gnn.Class(e.Graph().ClassName(1))} {
				for _, mask := range fx.Must(explain.Counterfactual{Labels: labels}.Explain(t.Context(), e.Binding, e.nodes(), job)).Nodes {
					v := mask.Node
					changes := func(deleted uint) bool { return (e.class(v, deleted) == mask.Class) != (e.class(v, 0) == mask.Class) }
					size, chosen := e.smallest(changes), e.subset(mask.Edges...)
					want := explain.Search{Finding: explain.NoneFound, Proved: true}
					if size > 0 {
						want.Finding, want.Then = explain.Found, explain.Answer{Predicted: e.class(v, chosen), Confidence: mask.Search.Then.Confidence}
					} else if e.class(v, e.all()) == e.class(v, 0) {
						want.Finding = explain.FeaturesDecide
					}
					if sizes[size]++; *mask.Search != want || len(mask.Edges) != max(size, 0) || size > 0 && !changes(chosen) {
						t.Errorf("%s, node %d: %v, %+v; the smallest has %d links, %+v", name, v, mask.Edges, mask.Search, size, want)
					}
				}
			}
		}
		if sizes[-1] == 0 || sizes[1] == 0 || sizes[3] == 0 {
			t.Errorf("the cases have only the sizes %v", sizes)
		}
	})
}

func TestCounterfactualsKeepToTheirLimitAndClaimNoUnearnedProof(t *testing.T) {
	model := fx.Model("gcn")
	explainAll := func(e explain.Counterfactual) []explain.Mask {
		return fx.Must(e.Explain(t.Context(), model, nil, device.Job{})).Nodes
	}
	limited, hasty, larger := explainAll(explain.Counterfactual{Most: 1}), explainAll(explain.Counterfactual{Effort: 1e-9}), 0
	for v, mask := range explainAll(explain.Counterfactual{}) {
		if len(mask.Edges) < 2 {
			continue
		}
		if larger++; limited[v].Search.Finding == explain.Found || hasty[v].Search.Proved {
			t.Errorf("node %d needs %d links, but got %+v and %+v", v, len(mask.Edges), limited[v].Search, hasty[v].Search)
		}
	}
	if larger == 0 {
		t.Error("no node needs two links")
	}
}

func TestInsertionsMakeCounterfactualsNoLarger(t *testing.T) {
	for _, model := range []*gnn.Binding{fx.Model("gcn"), smallEdits()["weighted"].Binding} {
		g, job, inserted := model.Graph(), device.Job{}, 0
		deleting := fx.Must(explain.Counterfactual{}.Explain(t.Context(), model, nil, job))
		for v, mask := range fx.Must(explain.Counterfactual{Insertions: true}.Explain(t.Context(), model, nil, job)).Nodes {
			var pairs []graphs.Link
			for l := range mask.Links(g) {
				pairs = append(pairs, l)
			}
			flips, earlier := g.Toggle(pairs), len(deleting.Nodes[v].Edges)
			changed := fx.Must(fx.Must(model.Apply(flips)).Predict(job)).Labels()[v] != mask.Class
			if inserted += len(flips.Insert); changed != (len(pairs) > 0) || earlier > 0 && (!changed || len(pairs) > earlier) {
				t.Errorf("node %d: %v changes its class: %t; deletions alone need %d", v, flips, changed, earlier)
			}
		}
		if inserted == 0 {
			t.Error("nothing was inserted")
		}
	}
}

func TestSubgraphsAreTheSmallestThatAreConnected(t *testing.T) {
	fx.OnBackends(t, func(t *testing.T, job device.Job) {
		var sizes []int
		for name, e := range smallEdits() {
			for _, keep := range []float64{0, 0.98} {
				for _, mask := range fx.Must(explain.Subgraph{Keep: keep}.Explain(t.Context(), e.Binding, e.nodes(), job)).Nodes {
					v := mask.Node
					enough := func(kept uint) bool {
						return e.class(v, e.all()&^kept) == mask.Class && e.joins(v, kept) &&
							e.probability(v, mask.Class, e.all()&^kept) >= (keep-1e-5)*e.probability(v, mask.Class, 0)
					}
					size, found := e.smallest(enough), mask.Search
					if len(mask.Edges) != size || !enough(e.subset(mask.Edges...)) || !found.Proved || (found.Finding == explain.Found) != (size > 0) {
						t.Errorf("%s, node %d: %v, %+v; the smallest has %d links", name, v, mask.Edges, found, size)
					}
					sizes = append(sizes, size)
				}
			}
		}
		if slices.Min(sizes) > 0 || slices.Max(sizes) < 3 {
			t.Errorf("the cases have only the sizes %v", sizes)
		}
	})
}

func TestRealDeletionsChangeCorasClasses(t *testing.T) {
	model, _ := fx.CoraReference(t, "gcn")
	g, job := model.Graph(), device.Job{}
	nodes := slices.DeleteFunc(slices.Clone(g.Split().Test), func(v int) bool { return g.Degree(v) == 0 })[:200]
	effect := fx.Must(explain.DeletionFidelity(t.Context(), model, fx.Must(explain.Deletion{}.Explain(t.Context(), model, nodes, job)), 3, job))
	if effect.Changed*200 < 64.5 || effect.Fall < 0.16 {
		t.Errorf("deleting the top three links does %+v", effect)
	}
	found, small := 0, 0
	for _, mask := range fx.Must(explain.Counterfactual{}.Explain(t.Context(), model, nodes, job)).Nodes {
		if mask.Search.Finding == explain.Found {
			if found++; len(mask.Edges) <= 3 {
				small++
			}
		}
	}
	if found < 89 || small < 67 {
		t.Errorf("%d counterfactuals, of which %d have three links or fewer", found, small)
	}
}
