package attack

import (
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/internal/layout/whole"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

func TestSoftFlipsOfOneGiveTheEditedGraph(t *testing.T) {
	for _, reading := range []graphs.Reading{fx.AsListed, {Weighted: true, Attributed: true}} {
		g := fx.Tangled(9, reading, 0)
		pairs := []graphs.Link{g.Link(8, 3), g.Link(1, 0), g.Link(2, 7), g.Link(4, 0)}
		var flips []softFlip
		for _, l := range pairs {
			flips = append(flips, newSoftFlip(l, 1))
		}
		edges, strengths := softEdges(g, flips)
		for name, a := range fx.ModelKinds() {
			model := fx.Untrained(a, g)
			got := fx.Must(device.Job{}.On().Eval(func(t *device.Trace) []*graph.Node {
				return []*graph.Node{whole.Logits(t, engine.Of(model), edges, t.Floats(strengths, len(strengths), 1), nil)}
			}))[0]
			want := fx.Must(predictAfter(model, g.Toggle(pairs), device.Job{})).Logits
			fx.Near(t, name, got[:len(want)], want, 1e-5)
		}
	}
}

func TestStreamedSlopesAreTheDenseOnes(t *testing.T) {
	listed := fx.Tangled(12, fx.AsListed, 0)
	for _, directed := range []bool{false, true} {
		d := listed.Data()
		d.Links, d.Weights, d.Attributes, d.Reading = slices.Collect(listed.Links()), nil, nil, graphs.Reading{Directed: directed}
		g := fx.Must(graphs.New(d))
		flips := []softFlip{newSoftFlip(g.Link(1, 0), 0.3), newSoftFlip(g.Link(11, 4), 0.6)}
		for _, a := range []gnn.Architecture{gnn.GCN{}, gnn.GAT{}, fx.ModelKinds()["out-degrees"]} {
			s := Scene{Model: fx.Untrained(a, g), Targets: g.Split().Test, Labels: g.Labels()}
			other := engine.Of(fx.Must(fx.Must(gnn.Untrained(a, g, gnn.Raw, 7)).On(g))).Tensors()
			list := func(slopes allSlopes) (values []float32) {
				defer slopes.close()
				found := map[graphs.Link]float32{}
				fx.Must(0, slopes.each(t.Context(), flips, other, func(f softFlip, slope float32) float32 {
					found[f.link()] = slope + f.amount
					return float32(math.Inf(-1))
				}))
				for _, l := range slices.SortedFunc(maps.Keys(found), graphs.Link.Compare) {
					values = append(values, found[l])
				}
				return values
			}
			fx.OnBackends(t, func(t *testing.T, job device.Job) {
				dense := fx.Must(newAllSlopes(s, CE, other, job)).(denseSlopes)
				fx.Near(t, gnn.Name(a), list(newStreamedSlopes(s, CE, job)), list(dense), 1e-5)
			})
		}
	}
}

func TestBatchesHaveEachPairOnce(t *testing.T) {
	const nodes = 7
	space := Scene{Model: fx.Untrained(gnn.GCN{}, fx.Tangled(nodes, fx.AsListed, 0))}.Allowance().pairs()
	seen, total := map[graphs.Link]bool{}, 0
	for batch := range space.batches(5) {
		for _, l := range batch {
			seen[l], total = true, total+1
		}
	}
	if total != nodes*(nodes-1) || len(seen) != total {
		t.Errorf("%d pairs, of which %d differ", total, len(seen))
	}
}
