package gnn_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Net encodes the edge attributes, and has a norm, a skip connection and a head.
type Net struct{}

func (Net) Forward(p gnn.Params, g gnn.Layout, x gnn.Nodes, classes int) gnn.Nodes {
	x = gnn.Linear{}.Apply(p.In("encode"), x, 16)
	e := gnn.Linear{}.Apply(p.In("edges"), g.Attributes(), 8).Map(gnn.ReLU.Apply)
	h := gnn.GATv2Layer{Heads: 4, Attributes: e}.Apply(p.In("conv"), g, x, 16)
	x = x.Add(gnn.BatchNorm{}.Apply(p.In("norm"), h).Map(gnn.ReLU.Apply))
	return gnn.Linear{}.Apply(p.In("head"), x, classes)
}

// ringOfEdgeData is a directed ring, whose edges each have a weight and an attribute.
func ringOfEdgeData(reading graphs.Reading) graphs.Data {
	const nodes = 40
	reading.Directed = true
	d := graphs.Data{Nodes: nodes, Reading: reading}
	var rows [][]float32
	for v := range nodes {
		rows, d.Labels = append(rows, []float32{1}), append(d.Labels, v%2)
		d.Links, d.Weights = append(d.Links, graphs.Link{U: (v + 1) % nodes, V: v}), append(d.Weights, float32(1+4*(v%2)))
		d.Split.Train = append(d.Split.Train, v)
	}
	d.Features, d.Attributes = fx.Must(graphs.DenseFeatures(rows)), [][]float32{d.Weights}
	return d
}

func ExampleArchitecture() {
	g, _ := graphs.New(ringOfEdgeData(graphs.Reading{Attributed: true}))
	model, _, err := gnn.Training{Epochs: 5}.Fit(context.Background(), Net{}, g, device.Job{})
	fmt.Println(model.Hops(), "hop;", model.Weights()["norm.running_mean"].Dims, err)
	// Output: 1 hop; [16] <nil>
}

func TestBuiltInModelsUseEdgeDataOrRefuseIt(t *testing.T) {
	weighted, attributed := graphs.Reading{Weighted: true}, graphs.Reading{Attributed: true}
	uses := map[string]graphs.Reading{
		"gcn": weighted, "appnp": weighted, "gat": attributed, "gatv2": attributed, "sage": {}, "gin": {}, "mlp": {},
	}
	refusals := map[graphs.Reading]error{weighted: gnn.ErrIgnoresWeights, attributed: gnn.ErrIgnoresAttributes}
	for kind, used := range uses {
		a := fx.Must(gnn.Options{Kind: kind}.Architecture())
		for reading, refusal := range refusals {
			g, training := fx.Must(graphs.New(ringOfEdgeData(reading))), gnn.Training{Epochs: 2}
			if reading == used {
				refusal = nil
			}
			if _, _, err := training.Fit(t.Context(), a, g, device.Job{}); !errors.Is(err, refusal) {
				t.Errorf("%s on %v: got %v, want %v", kind, reading, err, refusal)
			}
			_, _, err := training.Fit(t.Context(), a, fx.Must(g.ReadAs(fx.Must(gnn.ReadingFor(a, g)))), device.Job{})
			fx.Must(0, err)
			fx.Must(training.Classify(t.Context(), a, g, device.Job{}))
		}
	}
}

func TestEdgeDataReachesTheBuiltInModelsOutput(t *testing.T) {
	for _, a := range []gnn.Architecture{gnn.GCN{}, gnn.APPNP{}, gnn.GAT{}, gnn.GATv2{}} {
		g := fx.Answers[layerAnswers]("layers").graph()
		m, d := fx.Must(gnn.Untrained(a, g, gnn.Raw, 0)), g.Data()
		logits := func(g *graphs.Graph) []float32 { return fx.Must(fx.Must(m.On(g)).Predict(device.Job{})).Logits }
		d.Weights, d.Attributes = slices.Sorted(slices.Values(d.Weights)), slices.Repeat(d.Attributes[:1], 3)
		if slices.Equal(logits(g), logits(fx.Must(graphs.New(d)))) {
			t.Errorf("%v gives the same logits for other weights and attributes", a)
		}
	}
}

func TestNegativeWeightsAreNamedWhenTrainingFails(t *testing.T) {
	d := ringOfEdgeData(graphs.Reading{Weighted: true})
	d.Weights[0] = -3
	_, _, err := gnn.Training{}.Fit(t.Context(), gnn.GCN{}, fx.Must(graphs.New(d)), device.Job{})
	fx.Fails(t, err, "edge weights are negative")
}

func TestEachKindIsReopenedFromItsOptions(t *testing.T) {
	g, _ := fx.Small()
	for _, a := range []gnn.Architecture{
		gnn.GIN{Depth: 3, Hidden: 5, Activation: gnn.Tanh}, gnn.GATv2{Heads: 2, Hidden: 3},
		gnn.APPNP{Hops: 3, Alpha: new(0.0)}, gnn.APPNP{}, gnn.MLP{Depth: 3},
	} {
		m, _, err := gnn.Training{Epochs: 2}.Fit(t.Context(), a, g, device.Job{})
		logits := func(m *gnn.Model) []float32 { return fx.Must(fx.Must(m.On(g)).Predict(device.Job{})).Logits }
		fx.Near(t, gnn.Name(a), logits(fx.Must(gnn.Decode(encoded(fx.Must(m, err)), gnn.Known{}))), logits(m), 0)
	}
	_, err := gnn.Options{Kind: "gin", Hops: 3}.Architecture()
	fx.Fails(t, err, "only appnp")
	_, err = gnn.Untrained(gnn.APPNP{Alpha: new(1.0)}, g, gnn.Raw, 0)
	fx.Fails(t, err, "alpha")
}
