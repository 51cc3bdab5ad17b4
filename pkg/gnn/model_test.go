package gnn_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/core/tensors/numpy"
	"gonum.org/v1/gonum/stat"

	"github.com/gnnprobe/gnnprobe/datasets"
	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// gin is the layer of Xu et al. (2019): a perceptron on (1 + eps) x[v] + the sum of its neighbours.
func gin(p gnn.Params, g gnn.Layout, x gnn.Nodes, width int) gnn.Nodes {
	eps := p.Weight("eps", gnn.Zeros, 1)
	h := x.Scale(graph.OnePlus(eps)).Add(g.Sum(x))
	h = p.Bias("nn.0.bias", gnn.Zeros, p.Linear("nn.0", gnn.Glorot, h, 16)).Map(gnn.ReLU.Apply)
	return p.Bias("nn.2.bias", gnn.Zeros, p.Linear("nn.2", gnn.Glorot, h, width))
}

func ExampleStack() {
	g, _ := datasets.Load(context.Background(), "demo")
	model, _, _ := gnn.Training{Epochs: 50}.Fit(context.Background(), gnn.Stack{Name: "GIN", Layer: gin}, g, device.Job{})
	onGraph, _ := model.On(g)
	prediction, _ := onGraph.Predict(device.Job{})
	fmt.Println(model.Hops(), "hops; better than chance:", prediction.MCR(g, g.Split().Test) < 60)
	// Output: 2 hops; better than chance: true
}

type answers struct{ Logits, Strength, Soft []float32 }

func TestLogitsMatchPyG(t *testing.T) {
	fx.OnBackends(t, func(t *testing.T, job device.Job) {
		for _, name := range fx.AllModels {
			fx.Near(t, name, fx.Must(fx.Model(name).Predict(job)).Logits, fx.Answers[answers](name).Logits, 1e-4)
		}
	})
}

func TestLogitsMatchPyGOnCora(t *testing.T) {
	for _, kind := range fx.PaperModels {
		model, stem := fx.CoraReference(t, kind)
		want := tensors.MustCopyFlatData[float32](fx.Must(numpy.FromNpyFile(stem + "-logits.npy")))
		fx.OnBackends(t, func(t *testing.T, job device.Job) { fx.Near(t, kind, fx.Must(model.Predict(job)).Logits, want, 1e-4) })
	}
}

func TestTrainingWithoutDropoutFollowsPyG(t *testing.T) {
	g, _ := fx.Small()
	fx.OnBackends(t, func(t *testing.T, job device.Job) {
		for _, kind := range fx.PaperModels {
			known := gnn.Known{Architecture: fx.Must(gnn.Options{Kind: kind, Dropout: new(0.0)}.Architecture()), Scaling: gnn.Normalized}
			start := fx.Must(gnn.Decode(fx.Must(os.ReadFile(fx.Path("testdata/pyg/"+kind+"-start.safetensors"))), known))
			_, history, err := gnn.Training{Epochs: 30}.Refit(t.Context(), start, g, job)
			fx.Must(0, err)
			fx.Near(t, kind, history.TrainLoss, fx.Answers[struct{ Losses []float64 }](kind).Losses, 1e-4)
			if history.ValLoss[history.BestEpoch] != slices.Min(history.ValLoss) {
				t.Errorf("%s: epoch %d is not the best", kind, history.BestEpoch)
			}
		}
	})
}

func TestCleanMCRIsNearThePapers(t *testing.T) {
	quoted := map[string][]float64{"cora": {18.8, 18.0, 19.9}, "citeseer": {28.3, 30.4, 30.9}, "pubmed": {20.7, 22.4, 22.7}}
	for name, rates := range quoted {
		t.Run(name, func(t *testing.T) {
			g, job := fx.Planetoid(t, name), device.Job{Device: fx.Must(device.Open(""))}
			for i, a := range fx.Architectures {
				got := make([]float64, 5)
				fx.Must(0, job.Each(t.Context(), len(got), func(seed int) error {
					predicted, err := gnn.Training{}.Classify(t.Context(), a, g, device.Job{Device: job.Device, Seed: uint64(seed)})
					got[seed] = gnn.MCR(fx.Must(predicted, err), g, g.Split().Test)
					return nil
				}))
				if t.Log(a, got); stat.Mean(got, nil) > rates[i]+2 {
					t.Errorf("%s: the mean of %v is over 2 points above %v", a, got, rates[i])
				}
			}
		})
	}
}

func encoded(m *gnn.Model) []byte {
	var file bytes.Buffer
	fx.Must(0, m.Encode(&file))
	return file.Bytes()
}

func TestTrainingFollowsItsSeed(t *testing.T) {
	g, _ := fx.Small()
	fx.OnBackends(t, func(t *testing.T, job device.Job) {
		train := func(seed uint64) []float32 {
			job.Seed = seed
			m, _, err := gnn.Training{Epochs: 5}.Fit(t.Context(), gnn.GAT{Heads: 2}, g, job)
			return fx.Must(m, err).Weights()["conv1.lin.weight"].Data
		}
		if fx.Near(t, "the same seed", train(1), train(1), 1e-6); slices.Equal(train(1), train(2)) {
			t.Error("two seeds gave the same weights")
		}
	})
}

func TestTrainingRefusesWhatItCannotDo(t *testing.T) {
	g, _ := fx.Small()
	fit := func(ctx context.Context, tr gnn.Training, a gnn.Architecture, g *graphs.Graph) error {
		_, _, err := tr.Fit(ctx, a, g, device.Job{})
		return err
	}
	fx.Fails(t, fit(t.Context(), gnn.Training{}, gnn.GCN{}, fx.Tiny(gnn.GCN{}, []int{1, 1}, 0, 1).Graph()), "two classes")
	fx.Fails(t, fit(t.Context(), gnn.Training{Epochs: -1}, gnn.GCN{}, g), "positive epochs")
	fx.Fails(t, fit(t.Context(), gnn.Training{Rate: 1e30}, gnn.GCN{}, g), "not finite")
	fx.Fails(t, fit(t.Context(), gnn.Training{}, gnn.GCN{Dropout: new(1.0)}, g), "dropout")
	fx.Fails(t, fit(t.Context(), gnn.Training{}, gnn.GCN{Hidden: 1 << 40}, g), "must have 1 to")
	fx.Fails(t, fit(t.Context(), gnn.Training{}, gnn.SAGE{Activation: "swish"}, g), "swish")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if err := fit(cancelled, gnn.Training{}, gnn.GCN{}, g); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v after cancelling", err)
	}
}

func TestWeightFilesRoundTrip(t *testing.T) {
	g, _ := fx.Small()
	custom := gnn.Stack{Name: "GIN", Layer: gin}
	for _, a := range []gnn.Architecture{gnn.GCN{Depth: 3, Activation: gnn.Tanh}, gnn.GAT{Heads: 2, Hidden: 3}, gnn.SAGE{}, custom} {
		m := fx.Must(gnn.Untrained(a, g, gnn.Raw, 3))
		var known gnn.Known
		if gnn.Name(a) == "GIN" {
			_, err := gnn.Decode(encoded(m), known)
			fx.Fails(t, err, "GIN", "give its architecture")
			known.Architecture = a
		}
		logits := func(m *gnn.Model) []float32 { return fx.Must(fx.Must(m.On(g)).Predict(device.Job{})).Logits }
		fx.Near(t, gnn.Name(a), logits(fx.Must(gnn.Decode(encoded(m), known))), logits(m), 0)
	}
}

func TestBadWeightFilesNameTheirCause(t *testing.T) {
	pyg, ours := fx.Must(os.ReadFile(fx.Path("testdata/pyg/gcn.safetensors"))), encoded(fx.Model("gcn").Model())
	decode := func(file []byte, known gnn.Known) error { _, err := gnn.Decode(file, known); return err }
	normalized := gnn.Known{Scaling: gnn.Normalized}
	if err := decode(pyg, gnn.Known{}); !errors.Is(err, gnn.ErrNoScaling) {
		t.Errorf("got %v without a scaling", err)
	}
	fx.Fails(t, decode(ours, gnn.Known{Scaling: gnn.Raw}), "trained on normalized")
	fx.Fails(t, decode(ours, gnn.Known{Activation: gnn.ELU}), "trained with relu")
	fx.Fails(t, decode(ours[:len(ours)-5], normalized), "safetensors")
	fx.Fails(t, decode(bytes.Replace(ours, []byte(`format\":1`), []byte(`format\":3`), 1), normalized), "newer gnnprobe")
	fx.Fails(t, decode(bytes.Replace(pyg, []byte("conv2.bias"), []byte("norm1.bias"), 1), normalized), "norm1.bias")
	fx.Fails(t, decode(pyg, normalized), "which activation")
	_, err := fx.Model("gcn").Model().On(fx.Tiny(gnn.GCN{}, []int{0}).Graph())
	fx.Fails(t, err, "takes 14 features")
}

func FuzzDecode(f *testing.F) {
	f.Add(encoded(fx.Tiny(gnn.GAT{Hidden: 1}, []int{0}).Model()))
	f.Add(fx.Must(os.ReadFile(fx.Path("testdata/pyg/gcn-1-layer.safetensors"))))
	f.Fuzz(func(t *testing.T, file []byte) {
		if m, err := gnn.Decode(file, gnn.Known{Scaling: gnn.Raw, Activation: gnn.ReLU}); err == nil && len(m.Weights()) == 0 {
			t.Error("a model without weights was accepted")
		}
	})
}

func TestFingerprintFollowsTheCode(t *testing.T) {
	scaled := func(by float64) gnn.Architecture {
		return gnn.Stack{Layer: func(p gnn.Params, g gnn.Layout, x gnn.Nodes, width int) gnn.Nodes {
			return gnn.GCNConv(p, g, x, width).Map(func(h *graph.Node) *graph.Node { return graph.MulScalar(h, by) })
		}}
	}
	seen := map[string]bool{}
	for _, a := range []gnn.Architecture{gnn.GCN{}, gnn.GCN{Hidden: 8}, gnn.GCN{Dropout: new(0.4)}, gnn.GCN{Activation: gnn.ELU}, gnn.GAT{}, scaled(2), scaled(2.0001)} {
		seen[fx.Must(gnn.Fingerprint(a, gnn.Shape{Features: 10, Classes: 3}))] = true
	}
	if len(seen) != 7 || !seen[fx.Must(gnn.Fingerprint(gnn.GCN{Hidden: 16}, gnn.Shape{Features: 10, Classes: 3}))] || !seen[fx.Must(gnn.Fingerprint(scaled(2), gnn.Shape{Features: 10, Classes: 3}))] {
		t.Error("the fingerprints of different models agree, or those of equal ones differ")
	}
}
