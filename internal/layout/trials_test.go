package layout_test

import (
	"slices"
	"testing"

	"github.com/gomlx/gomlx/core/autodiff"
	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/internal/layout/slope"
	"github.com/gnnprobe/gnnprobe/internal/layout/trial"
	"github.com/gnnprobe/gnnprobe/internal/layout/whole"
	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/internal/seeded"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// toggled returns the links that are in one list but not in both.
func toggled(a, b []graphs.Link) []graphs.Link {
	inBoth := func(l graphs.Link) bool { return slices.Contains(a, l) && slices.Contains(b, l) }
	return slices.DeleteFunc(slices.Concat(a, b), inBoth)
}

func TestTrialsGiveTheEditedGraphsLogits(t *testing.T) {
	fx.OnBackends(t, func(t *testing.T, job device.Job) {
		for name, model := range everyModel() {
			g, random := model.Graph(), seeded.Rand(0, "edits")
			pairs, links, targets := allPairs(g), slices.Collect(g.Links()), g.Nodes()[3:]
			trials, kept := trial.New(job.On(), engine.Of(model), targets), []graphs.Link{}
			for range 3 {
				edits, outputs := make([][]graphs.Link, 8), make([][]trial.Output, 8)
				for i := range edits {
					edits[i] = slices.Compact([]graphs.Link{pairs[random.IntN(len(pairs))], links[random.IntN(len(links))]})[i%2:]
					outputs[i] = trials.Try(edits[i], nil)
				}
				asked := trials.Ask(targets)
				logits, classes := fx.Must(trials.Run()), model.Model().Classes()
				for i, edit := range edits {
					want := fx.Must(fx.Must(model.Apply(g.Toggle(toggled(kept, edit)))).Predict(job))
					got := slices.Clone(want.Logits)
					for _, o := range slices.Concat(asked, outputs[i]) { // a target that Try leaves out must be unchanged
						copy(got[int(o.Node)*classes:], logits[int(o.Row)*classes:][:classes])
					}
					fx.Near(t, name, got, want.Logits, 1e-4)
				}
				trials.Keep(edits[0])
				kept = toggled(kept, edits[0])
			}
			trials.Close()
		}
	})
}

func TestTrialsSpreadNoFurtherThanTheModel(t *testing.T) {
	for i, a := range fx.Architectures {
		path := fx.Tiny(a, make([]int, 6), 0, 1, 1, 2, 2, 3, 3, 4)
		got := trial.New(device.Job{}.On(), engine.Of(path), path.Graph().Nodes()[:5]).Keep([]graphs.Link{{U: 0, V: 5}})
		if want := []int{0, 1, 2}[:map[bool]int{true: 3, false: 2}[i == 0]]; !slices.Equal(got, want) {
			t.Errorf("%v: a new link at node 0 reaches %v, want %v", a, got, want)
		}
	}
}

func TestSlopesAreTheGradientOverAllPairs(t *testing.T) {
	fx.OnBackends(t, func(t *testing.T, job device.Job) {
		for name, model := range everyModel() {
			g := model.Graph()
			loss := func(_ *device.Trace, logits *graph.Node) *graph.Node {
				return graph.ReduceAllMean(graph.Square(ops.Rows(logits, 0, g.NumNodes())))
			}
			pairs := allPairs(g)
			ofPairs := make([]float32, len(pairs))
			for i, l := range pairs {
				if g.Linked(l.U, l.V) || i%20 == 0 || l.U == 0 {
					ofPairs[i] = 1 / float32(1+i%3)
				}
			}
			edges, strengths, pairOf := softEdges(g, pairs, ofPairs)
			byEdge := fx.Must(job.On().Eval(func(t *device.Trace) []*graph.Node {
				strength := t.Floats(strengths, len(strengths), 1)
				return autodiff.Gradient(loss(t, whole.Logits(t, engine.Of(model), edges, strength, nil)), strength)
			}))[0]
			var present []gnn.Edge
			var positive []float32
			want := make([]float32, len(pairs))
			for i, e := range edges {
				if pairOf[i] >= 0 {
					want[pairOf[i]] += byEdge[i]
				}
				if strengths[i] > 0 {
					present, positive = append(present, e), append(positive, strengths[i])
				}
			}
			slopes := slope.New(engine.Of(model), job)
			fx.Must(0, slopes.At(present, positive, loss))
			fx.Near(t, name, fx.Must(slopes.Of(t.Context(), pairs)), want, 1e-4*float64(slices.Max(want)))
			slopes.Close()
		}
	})
}
