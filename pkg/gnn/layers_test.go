package gnn_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/internal/layout/field"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// layerAnswers is what bench/layers.py wrote.
type layerAnswers struct {
	Graph struct {
		Edges                [][2]int
		Features, Attributes [][]float32
		Weights, Mask        []float32
		Labels               []int
	}
	Cases map[string]struct {
		Weights        map[string]gnn.Tensor
		Output, Masked []float32
	}
	Training map[string]struct {
		Start, End map[string]gnn.Tensor
		Losses     []float64
	}
}

func (a layerAnswers) graph() *graphs.Graph {
	d := graphs.Data{
		Nodes: len(a.Graph.Labels), Labels: a.Graph.Labels, Features: fx.Must(graphs.DenseFeatures(a.Graph.Features)),
		Weights: a.Graph.Weights, Attributes: make([][]float32, len(a.Graph.Attributes[0])),
		Reading: graphs.Reading{Directed: true, Weighted: true, Attributed: true},
		Split:   graphs.Split{Train: []int{0, 1, 2, 3, 4}},
	}
	for i, e := range a.Graph.Edges {
		d.Links = append(d.Links, graphs.Link{U: e[0], V: e[1]})
		for column, value := range a.Graph.Attributes[i] {
			d.Attributes[column] = append(d.Attributes[column], value)
		}
	}
	return fx.Must(graphs.New(d))
}

// maskedLogits applies a mask, in the order of the graph's list, to every node's field.
func maskedLogits(b *gnn.Binding, mask []float32, job device.Job) []float32 {
	g := b.Graph()
	out := fx.Must(job.On().Eval(func(t *device.Trace) []*graph.Node {
		f := field.New(t, engine.Of(b), g.Nodes(), gnn.NoFeatures)
		slots := make([]float32, f.Slots)
		for v := range g.NumNodes() {
			for slot, e := range f.Edges(v) {
				slots[slot] = mask[g.Listed(g.EdgeID(e))]
			}
		}
		return []*graph.Node{f.Logits(t.Floats(slots, f.Slots, 1))}
	}))
	return out[0][:g.NumNodes()*b.Model().Classes()]
}

func TestEveryLayerMatchesPyG(t *testing.T) {
	answers, models := fx.Answers[layerAnswers]("layers"), fx.LayerModels()
	g := answers.graph()
	if len(models) != len(answers.Cases) {
		t.Errorf("there are %d models and %d answers", len(models), len(answers.Cases))
	}
	fx.OnBackends(t, func(t *testing.T, job device.Job) {
		for name, want := range answers.Cases {
			t.Run(name, func(t *testing.T) {
				// PyG saves these, but does not use them.
				maps.DeleteFunc(want.Weights, func(weight string, _ gnn.Tensor) bool {
					return strings.Contains(name, "shared") && strings.Contains(weight, "lin_r") ||
						strings.Contains(name, "no root") && strings.Contains(weight, "lin_skip")
				})
				b := fx.Must(fx.Must(gnn.New(models[name], gnn.ShapeOf(g), gnn.Raw, want.Weights)).On(g))
				fx.Near(t, "plain", fx.Must(b.Predict(job)).Logits, want.Output, 1e-4)
				fx.Near(t, "masked", maskedLogits(b, answers.Graph.Mask, job), want.Masked, 1e-4)
			})
		}
	})
}

func TestBatchNormTrainsAsInPyG(t *testing.T) {
	answers := fx.Answers[layerAnswers]("layers")
	g := answers.graph()
	fx.OnBackends(t, func(t *testing.T, job device.Job) {
		for _, model := range []string{"gin", "encoded"} {
			want := answers.Training[model]
			start := fx.Must(gnn.New(fx.LayerModels()[model], gnn.ShapeOf(g), gnn.Raw, want.Start))
			trained, history, err := gnn.Training{Epochs: 20, WeightDecay: new(0.01)}.Refit(t.Context(), start, g, job)
			fx.Must(0, err)
			fx.Near(t, model, history.TrainLoss, want.Losses, 1e-4)
			for name, weight := range trained.Weights() {
				fx.Near(t, model+" "+name, weight.Data, want.End[name].Data, 1e-3)
			}
		}
	})
}

func TestTheBestEpochsRunningAveragesAreKept(t *testing.T) {
	g, _ := fx.Small()
	fit := func(epochs int) (map[string]gnn.Tensor, int) {
		training := gnn.Training{Epochs: epochs, Rate: 0.1}.Published()
		m, history, err := training.Fit(t.Context(), fx.LayerModels()["gin"], g, device.Job{})
		return fx.Must(m, err).Weights(), history.BestEpoch
	}
	long, best := fit(60)
	if best == 59 {
		t.Fatal("the model was meant to overfit")
	}
	short, _ := fit(best + 1)
	for name, weight := range long {
		fx.Near(t, name, weight.Data, short[name].Data, 1e-6)
	}
}

// These features would be refused as a dense matrix.
func TestLinearLayersKeepWideFeaturesSparse(t *testing.T) {
	const nodes = 40_000
	g := fx.Must(graphs.New(graphs.Data{Nodes: nodes, Links: []graphs.Link{{U: 0, V: 1}}, Classes: []string{"a", "b"}}))
	models := fx.LayerModels()
	for _, a := range []gnn.Architecture{
		gnn.GIN{}, models["gin mean"], models["sgc"], models["appnp"], models["cheb"], models["graphconv"],
	} {
		if _, err := fx.Must(fx.Must(gnn.Untrained(a, g, gnn.Raw, 0)).On(g)).Predict(device.Job{}); err != nil {
			t.Errorf("%v: %v", a, err)
		}
	}
}

func TestAnIDOutsideAnEmbeddingIsAnError(t *testing.T) {
	for count, fails := range map[int]bool{2: true, 3: false} {
		embed := func(p gnn.Params, _ gnn.Layout, x gnn.Nodes, width int) gnn.Nodes {
			return gnn.Embedding{Count: count, Column: 1}.Apply(p, x, width) // which holds 0, 1 and 2
		}
		if _, err := fx.Tiny(gnn.Stack{Layer: embed, Depth: 1}, []int{0, 1, 2}).Predict(device.Job{}); (err != nil) != fails {
			t.Errorf("a table of %d rows gave the error %v", count, err)
		}
	}
}

func TestBadOptionsOfLayersAreNamed(t *testing.T) {
	g := fx.Answers[layerAnswers]("layers").graph()
	withAttributes := func(layer func(gnn.Edges) gnn.Layer) gnn.Layer {
		return func(p gnn.Params, g gnn.Layout, x gnn.Nodes, width int) gnn.Nodes {
			return layer(g.Attributes())(p, g, x, width)
		}
	}
	for cause, layer := range map[string]gnn.Layer{
		"ChebLayer.Terms":        gnn.ChebLayer{}.Apply,
		"ChebLayer.LambdaMax":    gnn.ChebLayer{Terms: 2, Normalization: gnn.PlainLaplacian}.Apply,
		"use sym, rw or none":    gnn.ChebLayer{Terms: 2, Normalization: "row"}.Apply,
		"SGCLayer.Hops":          gnn.SGCLayer{Hops: 1 << 40}.Apply,
		"use sum, mean or max":   gnn.SAGELayer{Aggregation: "lstm"}.Apply,
		"3 heads cannot share":   gnn.TransformerLayer{Heads: 3}.Apply,
		"needs Attributes":       gnn.GINELayer{}.Apply,
		"set Project":            withAttributes(func(e gnn.Edges) gnn.Layer { return gnn.GINELayer{Attributes: e}.Apply }),
		"GraphConvLayer.Weights": withAttributes(func(e gnn.Edges) gnn.Layer { return gnn.GraphConvLayer{Weights: e}.Apply }),
		"not both": withAttributes(func(e gnn.Edges) gnn.Layer {
			return gnn.GATLayer{Attributes: e, Fill: gnn.Max, FillValue: new(1.0)}.Apply
		}),
	} {
		_, err := gnn.Untrained(gnn.Stack{Layer: layer}, g, gnn.Raw, 0)
		fx.Fails(t, err, cause)
	}
}
