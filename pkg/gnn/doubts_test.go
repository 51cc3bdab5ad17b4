package gnn_test

import (
	"errors"
	"math"
	"math/rand"
	"os"
	"slices"
	"testing"
	"testing/quick"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// needingCleaning returns the reference graph as PyG has it, with one blemish or none.
func needingCleaning(blemish string) *graphs.Graph {
	g, edges := fx.Small()
	d := g.Data()
	d.Links = nil
	for _, e := range edges {
		d.Links = append(d.Links, graphs.Link{U: e.Source, V: e.Target})
	}
	switch blemish {
	case "mirrored":
		d.Links = d.Links[1:]
	case "repeats":
		d.Links = append(d.Links, d.Links[0])
	case "self-loops":
		d.Links = append(d.Links, graphs.Link{U: 1, V: 1}, graphs.Link{U: 1, V: 1})
	case "zero":
		d.ZeroWeights = 1
	case "weights":
		d.IgnoredWeights = 1
	}
	return fx.Must(graphs.New(d))
}

func TestAChangedGraphIsRefusedJustWherePyGSeesTheChange(t *testing.T) {
	undeclared := gnn.Known{Scaling: gnn.Raw, Activation: gnn.ReLU}
	for kind, sees := range fx.Answers[savedAnswers]("saved").Sees {
		file := fx.Must(os.ReadFile(fx.Path("testdata/pyg/" + kind + ".safetensors")))
		model := fx.Must(gnn.Open(file, undeclared, needingCleaning(""))).Model()
		withArchitecture := gnn.Known{Architecture: model.Architecture(), Scaling: gnn.Raw}
		for blemish, seen := range sees {
			g := needingCleaning(blemish)
			for way, open := range map[string]func() (*gnn.Binding, error){
				"Open":         func() (*gnn.Binding, error) { return gnn.Open(file, undeclared, g) },
				"On":           func() (*gnn.Binding, error) { return model.On(g) },
				"Architecture": func() (*gnn.Binding, error) { return gnn.Open(file, withArchitecture, g) },
				"saved again":  func() (*gnn.Binding, error) { return gnn.Open(encoded(model), gnn.Known{}, g) },
			} {
				if _, err := open(); errors.Is(err, gnn.ErrChangedGraph) != seen {
					t.Errorf("%s, %s, by %s: got %v", kind, blemish, way, err)
				} else if seen {
					fx.Fails(t, err, blemish, "Known.CleanedGraph")
				}
			}
			declared := fx.Must(gnn.Open(encoded(model), gnn.Known{CleanedGraph: true}, g))
			fx.Must(gnn.Open(encoded(declared.Model()), gnn.Known{}, g))
		}
	}
}

func TestALinkOfWeightZeroIsAChangeForEveryLayer(t *testing.T) {
	for _, kind := range []string{"gcn", "gat", "sage"} {
		file := fx.Must(os.ReadFile(fx.Path("testdata/pyg/" + kind + ".safetensors")))
		_, err := gnn.Open(file, gnn.Known{Scaling: gnn.Raw, Activation: gnn.ReLU}, needingCleaning("zero"))
		fx.Fails(t, err, "1 links of weight 0 dropped")
	}
}

func TestLayersOfOnesOwnMaySeeAnyChange(t *testing.T) {
	known := gnn.Known{Architecture: gnn.Stack{Layer: gin}, Scaling: gnn.Raw}
	for _, blemish := range []string{"self-loops", "weights"} {
		_, err := gnn.Open(userFile("gin.pt"), known, needingCleaning(blemish))
		fx.Fails(t, err, blemish)
	}
}

func TestPyGsModelsNeedNoDeclarationOnTheNamedDataSets(t *testing.T) {
	for _, name := range []string{"cora", "citeseer", "pubmed"} {
		g := fx.Planetoid(t, name)
		own := fx.Must(gnn.Untrained(gnn.SAGE{}, g, gnn.Raw, 0))
		if _, err := gnn.Open(disowned(encoded(own)), gnn.Known{Scaling: gnn.Normalized, Activation: gnn.ReLU}, g); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// normalizeFeatures is PyG's transform, in row-major order.
func normalizeFeatures(rows [][]float32) (scaled []float32) {
	least := slices.Min(slices.Concat(rows...))
	for _, row := range rows {
		var sum float32
		for _, x := range row {
			sum += x - least
		}
		for _, x := range row {
			scaled = append(scaled, (x-least)/max(sum, 1))
		}
	}
	return scaled
}

func TestNormalizedIsRefusedJustWhereItHasTwoMeanings(t *testing.T) {
	file := stateDict("conv.lin.weight 2 2")
	ambiguous := fx.Must(gnn.Decode(file, gnn.Known{Scaling: gnn.Normalized, Activation: gnn.Identity}))
	savedAgain := fx.Must(gnn.Decode(encoded(ambiguous), gnn.Known{}))
	declared := fx.Must(gnn.Decode(encoded(ambiguous), gnn.Known{Scaling: gnn.L1}))
	property := func(picks [4]uint8) bool {
		value := func(i int) float32 { return []float32{0, 0, 0.25, 0.75, 1, 3, -2}[picks[i]%7] }
		rows := [][]float32{{value(0), value(1)}, {value(2), value(3)}}
		g := fx.Must(graphs.New(graphs.Data{Nodes: 2, Features: fx.Must(graphs.DenseFeatures(rows))}))
		agree := slices.EqualFunc(normalizeFeatures(rows), g.Features().Normalized().Dense(),
			func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-6 })
		refuses := func(m *gnn.Model) bool { _, err := m.On(g); return errors.Is(err, gnn.ErrTwoScalings) }
		return refuses(ambiguous) != agree && refuses(savedAgain) != agree && !refuses(declared)
	}
	if err := quick.Check(property, &quick.Config{MaxCount: 500, Rand: rand.New(rand.NewSource(1))}); err != nil {
		t.Error(err)
	}
}
