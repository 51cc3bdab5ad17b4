package gnn_test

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

// editedModels adds to PyG's models one that sends its degree inside a row, and
// needs its features as they are.
func editedModels() map[string]*gnn.Binding {
	g, _ := fx.Small()
	withDegree := gnn.Stack{Layer: func(p gnn.Params, g gnn.Layout, x gnn.Nodes, width int) gnn.Nodes {
		return p.Linear("lin", gnn.Glorot, g.Sum(x.Concat(g.Degree())).Map(graph.Tanh), width)
	}}
	models := map[string]*gnn.Binding{"own": fx.Must(fx.Must(gnn.Untrained(withDegree, g, gnn.Raw, 1)).On(g))}
	for _, name := range fx.AllModels {
		models[name] = fx.Model(name)
	}
	return models
}

func allPairs(g *graphs.Graph) (pairs []graphs.Link) {
	for v := range g.NumNodes() {
		for u := range v {
			pairs = append(pairs, graphs.Link{U: u, V: v})
		}
	}
	return pairs
}

func TestTrialsGiveTheEditedGraphsLogits(t *testing.T) {
	fx.OnBackends(t, func(t *testing.T, job device.Job) {
		for name, model := range editedModels() {
			g, random := model.Graph(), seeded.Rand(0, "edits")
			pairs, links, targets := allPairs(g), slices.Collect(g.Links()), g.Nodes()[3:]
			trials := trial.New(job.On(), engine.Of(model), targets)
			for range 3 {
				edits, outputs := make([][]graphs.Link, 8), make([][]trial.Output, 8)
				for i := range edits {
					edits[i] = slices.Compact([]graphs.Link{pairs[random.IntN(len(pairs))], links[random.IntN(len(links))]})[i%2:]
					outputs[i] = trials.Try(edits[i], nil)
				}
				asked := trials.Ask(targets)
				logits, classes := fx.Must(trials.Run()), model.Model().Classes()
				for i, edit := range edits {
					want := fx.Must(fx.Must(model.Apply(model.Graph().Toggle(edit))).Predict(job))
					got := slices.Clone(want.Logits)
					for _, o := range slices.Concat(asked, outputs[i]) { // a target that Try leaves out must be unchanged
						copy(got[int(o.Node)*classes:], logits[int(o.Row)*classes:][:classes])
					}
					fx.Near(t, name, got, want.Logits, 1e-4)
				}
				trials.Keep(edits[0])
				model = fx.Must(model.Apply(model.Graph().Toggle(edits[0])))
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
		for name, model := range editedModels() {
			g := model.Graph()
			loss := func(_ *device.Trace, logits *graph.Node) *graph.Node {
				return graph.ReduceAllMean(graph.Square(ops.Rows(logits, 0, g.NumNodes())))
			}
			var (
				pairs, present = allPairs(g), []graphs.Link{}
				all, positive  []float32
			)
			for i, l := range pairs {
				strength := float32(0)
				if g.Linked(l.U, l.V) || i%20 == 0 || l.U == 0 {
					strength = 1 / float32(1+i%3)
					present, positive = append(present, l), append(positive, strength, strength)
				}
				all = append(all, strength, strength)
			}
			byEdge := fx.Must(job.On().Eval(func(t *device.Trace) []*graph.Node {
				strength := t.Floats(all, len(all), 1)
				return autodiff.Gradient(loss(t, whole.Logits(t, engine.Of(model), gnn.BothWays(pairs), strength, nil)), strength)
			}))[0]
			want := make([]float32, len(pairs))
			for i := range want {
				want[i] = byEdge[2*i] + byEdge[2*i+1]
			}
			slopes := slope.New(engine.Of(model), job)
			fx.Must(0, slopes.At(gnn.BothWays(present), positive, loss))
			fx.Near(t, name, fx.Must(slopes.Of(t.Context(), pairs)), want, 1e-4*float64(slices.Max(want)))
			slopes.Close()
		}
	})
}
