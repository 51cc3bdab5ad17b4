package explain_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/internal/layout/field"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

// sumConv adds a node's own row to the sum of its neighbours'.
func sumConv(p gnn.Params, g gnn.Layout, x gnn.Nodes, width int) gnn.Nodes {
	start := gnn.FanIn(x.Width())
	return p.Bias("lin_rel.bias", start, g.Sum(p.Linear("lin_rel", start, x, width)).Add(p.Linear("lin_root", start, x, width)))
}

// gated has no softmax, but its coefficients depend on earlier messages.
func gated(p gnn.Params, g gnn.Layout, x gnn.Nodes, width int) gnn.Nodes {
	return g.Sum(p.Linear("lin", gnn.Glorot, x, width), g.Target(p.Linear("gate", gnn.Glorot, x, 1)).Map(graph.Sigmoid))
}

// jumping puts values from different depths side by side.
type jumping struct{}

func (jumping) Forward(p gnn.Params, g gnn.Layout, x gnn.Nodes, classes int) gnn.Nodes {
	near := g.Mean(x.Map(graph.Square)).Map(graph.Tanh)
	return p.Linear("out", gnn.Glorot, x.Concat(near).Concat(g.WithSelfLoops().Sum(near)).Concat(g.Sum(x)), classes)
}

// bruteFalls masks each edge of v's field in a run of its own, and returns the falls in v's logit.
func bruteFalls(model *gnn.Binding, v, class int) map[gnn.Edge]float32 {
	var edges []gnn.Edge
	logits := fx.Must(device.Job{}.On().Eval(func(t *device.Trace) []*graph.Node {
		fields := field.New(t, engine.Of(model), []int{v}, gnn.NoFeatures)
		ones := slices.Repeat([]float32{1}, fields.Slots)
		runs := []*graph.Node{fields.Logits(t.Floats(ones, len(ones), 1))}
		for slot, edge := range fields.Edges(0) {
			mask := slices.Clone(ones)
			mask[slot] = 0
			edges, runs = append(edges, edge), append(runs, fields.Logits(t.Floats(mask, len(mask), 1)))
		}
		return runs
	}))
	falls := map[gnn.Edge]float32{}
	for i, edge := range edges {
		falls[edge] = logits[0][class] - logits[i+1][class]
	}
	return falls
}

func TestOcclusionMatchesBruteForceOnRandomGraphs(t *testing.T) {
	const nodes = 9
	fx.OnBackends(t, func(t *testing.T, job device.Job) {
		random, compared := rand.New(rand.NewPCG(1, 2)), 0
		for _, a := range []gnn.Architecture{
			gnn.GCN{Depth: 4, Activation: gnn.Tanh}, gnn.SAGE{Depth: 3}, gnn.Stack{Layer: sumConv, Depth: 3},
			gnn.Stack{Layer: gated, Activation: gnn.Tanh}, jumping{},
		} {
			for range 3 {
				labels, ends := make([]int, nodes), make([]int, 2*12)
				for i := range ends {
					ends[i], labels[i%nodes] = random.IntN(nodes), random.IntN(3)
				}
				model, e := fx.Tiny(a, labels, ends...), explain.Occlusion{Score: explain.Logit, Labels: gnn.TrueLabels}
				for _, mask := range fx.Must(e.Explain(t.Context(), model, random.Perm(nodes)[:3], job)).Nodes {
					falls, largest := bruteFalls(model, mask.Node, labels[mask.Node]), float32(0)
					for _, fall := range falls {
						largest = max(largest, fall)
					}
					weightOf := map[gnn.Edge]float32{}
					for _, edge := range mask.Edges {
						weightOf[gnn.Edge{Source: int(edge.Source), Target: int(edge.Target)}] = edge.Weight
					}
					for edge, fall := range falls {
						fx.Near(t, fmt.Sprint(gnn.Name(a), ", node ", mask.Node, ", edge ", edge),
							[]float32{weightOf[edge] * largest}, []float32{max(fall, 0)}, 1e-4)
					}
					compared += len(weightOf)
				}
			}
		}
		if compared < 200 {
			t.Errorf("only %d weights were compared", compared)
		}
	})
}
