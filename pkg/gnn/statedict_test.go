package gnn_test

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/pkg/conformance"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// savedAnswers is what bench/state_dicts.py wrote.
type savedAnswers struct {
	Logits map[string][]float32
	Sees   map[string]map[string]bool
}

func savedFile(name string) []byte {
	return fx.Must(os.ReadFile(fx.Path("testdata/pyg/saved/" + name + ".pt")))
}

var tanhStack = gnn.Known{Scaling: gnn.Raw, Activation: gnn.Tanh, CleanedGraph: true}

// smallWithClasses is the reference graph with its labels cut to that many classes.
func smallWithClasses(classes int) *graphs.Graph {
	g, _ := fx.Small()
	d := g.Data()
	for v := range d.Labels {
		d.Labels[v] %= classes
	}
	d.Classes = nil
	return fx.Must(graphs.New(d))
}

func TestStateDictsOfEveryVersionGivePyGsLogitsAndSurviveSaving(t *testing.T) {
	g := smallWithClasses(2)
	fx.OnBackends(t, func(t *testing.T, job device.Job) {
		for name, want := range fx.Answers[savedAnswers]("saved").Logits {
			b := fx.Must(gnn.Open(savedFile(name), tanhStack, g))
			fx.Near(t, name, fx.Must(b.Predict(job)).Logits, want, 1e-4)
			again := fx.Must(gnn.Open(encoded(b.Model()), gnn.Known{}, g))
			fx.Near(t, name+", saved", fx.Must(again.Predict(job)).Logits, want, 1e-4)

			needsFormat2 := name == "paired" || strings.HasPrefix(name, "single")
			if bytes.Contains(encoded(b.Model()), []byte(`format\":2`)) != needsFormat2 {
				t.Errorf("%s is saved in the wrong format", name)
			}
		}
	})
}

func TestAnArchitectureOfOnesOwnTakesItsOutputsFromTheWeights(t *testing.T) {
	want := fx.Answers[savedAnswers]("saved").Logits
	for name, a := range map[string]gnn.Architecture{
		"single-gcn": gnn.Stack{Layer: gnn.GCNConv, Hidden: 4, Activation: gnn.Tanh},
		"pyg2-lazy":  gnn.Stack{Layer: gnn.GATConv(2, 0), Last: gnn.GATConv(1, 0), Hidden: 4, Activation: gnn.Tanh},
	} {
		b := fx.Must(gnn.Open(savedFile(name), gnn.Known{Architecture: a, Scaling: gnn.Raw, CleanedGraph: true}, smallWithClasses(2)))
		again := fx.Must(gnn.Open(encoded(b.Model()), gnn.Known{Architecture: a}, b.Graph()))
		fx.Near(t, name, fx.Must(again.Predict(device.Job{})).Logits, want[name], 1e-4)
	}
}

func TestASingleLogitIsForTwoClasses(t *testing.T) {
	_, err := gnn.Open(savedFile("single-gcn"), tanhStack, smallWithClasses(3))
	fx.Fails(t, err, "has 2 classes, but the graph has 3")
}

func TestPairedAttentionConforms(t *testing.T) {
	conformance.Test(t, fx.Must(gnn.Decode(savedFile("paired"), tanhStack)).Architecture())
}

func TestALinearIsNotTakenForAnOldGCNConv(t *testing.T) {
	old := []string{"conv1.weight 5 4", "conv1.bias 4"}
	for cause, file := range map[string][]byte{
		`["fc.bias" "fc.weight"]`:             stateDict(append(old, "fc.weight 4 4", "fc.bias 4")...),
		`["conv2.bias" "conv2.weight"]`:       stateDict(append(old, "conv2.weight 3 4", "conv2.bias 3")...),
		`["out.weight"]`:                      stateDict(append(old, "out.weight 4 4")...),
		`["layers.1.bias" "layers.1.weight"]`: stateDict("layers.0.weight 5 4", "layers.0.bias 4", "layers.1.weight 4 4", "layers.1.bias 4"),
		`["head.bias" "head.weight"]`:         stateDict("conv.lin.weight 4 5", "head.weight 4 3", "head.bias 3"),
		`["conv.weight"]`:                     stateDict("conv.weight 4 4", "conv.lin.weight 4 4"),
	} {
		_, err := gnn.Decode(file, tanhStack)
		fx.Fails(t, err, cause, "PyG 1.6")
	}
}

func TestAStateDictAlwaysNeedsItsActivation(t *testing.T) {
	for _, name := range fx.AllModels {
		file := fx.Must(os.ReadFile(fx.Path("testdata/pyg/" + name + ".safetensors")))
		if _, err := gnn.Decode(file, gnn.Known{Scaling: gnn.Raw}); !errors.Is(err, gnn.ErrNoActivation) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestNoFieldOfKnownIsIgnored(t *testing.T) {
	ours := encoded(fx.Model("gcn").Model())
	for cause, known := range map[string]gnn.Known{
		"own activation":      {Architecture: gnn.Stack{Layer: gnn.GCNConv}, Activation: gnn.Tanh},
		"own order":           {Architecture: gnn.GCN{}, Layers: []string{"conv2", "conv1"}},
		"with relu, not tanh": {Architecture: gnn.GCN{Activation: gnn.Tanh}},
	} {
		_, err := gnn.Decode(ours, known)
		fx.Fails(t, err, cause)
	}
}
