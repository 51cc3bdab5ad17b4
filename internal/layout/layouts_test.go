package layout_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/gomlx/gomlx/core/autodiff"
	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/internal/layout/dense"
	"github.com/gnnprobe/gnnprobe/internal/layout/field"
	"github.com/gnnprobe/gnnprobe/internal/layout/whole"
	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/internal/seeded"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

func soft(b *gnn.Binding, job device.Job, edges []gnn.Edge, strength []float32) []float32 {
	return fx.Must(job.Device.Eval(func(t *device.Trace) []*graph.Node {
		return []*graph.Node{ops.Rows(whole.Logits(t, engine.Of(b), edges, t.Floats(strength, len(strength), 1), nil), 0, b.Graph().NumNodes())}
	}))[0]
}

func underMatrix(b *gnn.Binding, job device.Job, edges []gnn.Edge, strength []float32) []float32 {
	n := b.Graph().NumNodes()
	matrix := make([]float32, n*n)
	for i, e := range edges {
		matrix[e.Target*n+e.Source] = strength[i]
	}
	return fx.Must(job.Device.Eval(func(t *device.Trace) []*graph.Node {
		return []*graph.Node{dense.Logits(t, engine.Of(b), t.Floats(matrix, n, n), nil)}
	}))[0]
}

func TestSoftEdgesMatchPyG(t *testing.T) {
	_, edges := fx.Small()
	want := fx.Answers[struct{ Strength, Soft []float32 }]("gcn")
	fx.OnBackends(t, func(t *testing.T, job device.Job) {
		fx.Near(t, "soft", soft(fx.Model("gcn"), job, edges, want.Strength), want.Soft, 1e-4)
		fx.Near(t, "dense", underMatrix(fx.Model("gcn"), job, edges, want.Strength), want.Soft, 1e-4)
	})
}

func TestStrengthsOfZeroAndOneGiveTheEditedGraph(t *testing.T) {
	fx.OnBackends(t, func(t *testing.T, job device.Job) {
		for name, b := range everyModel() {
			g, random := b.Graph(), seeded.Rand(0, "flips")
			pairs := allPairs(g)
			flipped, present := []graphs.Link{}, make([]float32, len(pairs))
			for i, l := range pairs {
				linked := g.Linked(l.U, l.V)
				flips := random.IntN(40) == 0 || linked && (random.IntN(4) == 0 || l.U == 9 || l.V == 9)
				if flips {
					flipped = append(flipped, l)
				}
				if linked != flips {
					present[i] = 1
				}
			}
			edges, strengths, _ := softEdges(g, pairs, present)
			want := fx.Must(fx.Must(b.Apply(g.Toggle(flipped))).Predict(job)).Logits
			fx.Near(t, name+", soft", soft(b, job, edges, strengths), want, 1e-4)
			if dense.Fits(engine.Of(b)) {
				fx.Near(t, name+", dense", underMatrix(b, job, edges, strengths), want, 1e-4)
			}
		}
	})
}

func TestStrengthGradientsMatchFiniteDifferences(t *testing.T) {
	g, edges := fx.Small()
	strength := slices.Repeat([]float32{0.6}, len(edges))
	fx.OnBackends(t, func(t *testing.T, job device.Job) {
		for _, name := range fx.PaperModels {
			b := fx.Model(name)
			gradient := fx.Must(job.Device.Eval(func(t *device.Trace) []*graph.Node {
				w := t.Floats(strength, len(strength), 1)
				return autodiff.Gradient(graph.ReduceAllSum(ops.Rows(whole.Logits(t, engine.Of(b), edges, w, nil), 0, 1)), w)
			}))[0]
			for _, e := range []int{0, 1, slices.Index(edges, gnn.Edge{Source: g.Neighbours(0)[2], Target: 0})} {
				at := func(w float32) float32 {
					moved := slices.Clone(strength)
					moved[e] = w
					z := soft(b, job, edges, moved)
					return z[0] + z[1] + z[2]
				}
				fx.Near(t, fmt.Sprint(name, edges[e]), gradient[e:e+1], []float32{(at(0.61) - at(0.59)) / 0.02}, 1e-3)
			}
		}
	})
}

func TestUnmaskedFieldsGiveTheWholeGraphsLogits(t *testing.T) {
	fx.OnBackends(t, func(t *testing.T, job device.Job) {
		for name, b := range everyModel() {
			want := fx.Must(b.Predict(job)).Logits
			for _, features := range []gnn.FeatureMask{gnn.NoFeatures, gnn.PerNode, gnn.PerFeature, gnn.PerEntry} {
				got := fx.Must(job.Device.Eval(func(t *device.Trace) []*graph.Node {
					f := field.New(t, engine.Of(b), b.Graph().Nodes(), features)
					return []*graph.Node{f.Logits(graph.Ones(t.Graph, device.Shape(f.Slots, 1)), graph.Ones(t.Graph, device.Shape(f.FeatureSlots, 1)))}
				}))[0]
				fx.Near(t, fmt.Sprint(name, " ", features), got[:len(want)], want, 1e-4)
			}
		}
	})
}

func TestAnEditedGraphKeepsItsProgramUnderFixedShapes(t *testing.T) {
	b, d := fx.Model("gat"), fx.Must(device.Open(device.GoFlat))
	program := func(b *gnn.Binding) (text string) {
		fx.Must(d.Compile(func(t *device.Trace) []*graph.Node {
			logits := whole.Logits(t, engine.Of(b), gnn.BothWays(slices.Collect(b.Graph().Links())), nil, nil)
			text = t.Graph.String()
			return []*graph.Node{logits}
		})).Close()
		return text
	}
	if program(b) != program(fx.Must(b.Apply(b.Graph().Toggle([]graphs.Link{{U: 1, V: 47}, {U: 2, V: 47}})))) {
		t.Error("two flips changed the program")
	}
}

func TestASelfLoopAndARepeatedLinkChangeNothing(t *testing.T) {
	for _, a := range fx.Architectures {
		clean, messy := fx.Tiny(a, []int{0, 1, 2}, 0, 1, 1, 2, 2, 0), fx.Tiny(a, []int{0, 1, 2}, 0, 1, 1, 2, 2, 0, 1, 1, 0, 1)
		fx.Near(t, gnn.Name(a), fx.Must(messy.Predict(device.Job{})).Logits, fx.Must(clean.Predict(device.Job{})).Logits, 0)
	}
}
