package lab_test

import (
	"errors"
	"path/filepath"
	"slices"
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

func TestAModelIsScoredInItsOwnClasses(t *testing.T) {
	small, _ := fx.Small()
	g := small.WithClassNames([]string{"ash", "elm", "yew"})
	l := lab.New(lab.Config{})
	trained := lab.Train(l.Graph(g), gnn.SAGE{}).With(gnn.Training{Epochs: 30})
	path := filepath.Join(t.TempDir(), "w.safetensors")
	trained.Save(path)
	reordered := l.Graph(fx.Must(g.InClasses([]string{"yew", "ash", "elm"})))
	for _, m := range []lab.Model{trained.On(reordered), trained.Seed(1).On(reordered).Seed(0), lab.Weights(reordered, path, gnn.Known{})} {
		if m.MCR() != trained.MCR() || !slices.Equal(m.Data().Get().Labels(), g.Labels()) {
			t.Errorf("the MCR is %v, and %v in the order of training", m.MCR(), trained.MCR())
		}
	}
}

func TestWeightsFromAFileRefuseWhatWouldMislead(t *testing.T) {
	g, _ := fx.Small()
	l := lab.New(lab.Config{})
	model := lab.Weights(l.Graph(g), fx.Path("testdata/pyg/gcn.safetensors"), gnn.Known{Scaling: gnn.Raw, Activation: gnn.ReLU})
	fx.Must(model.Seed(1).LoadPrediction(t.Context()))
	_, err := model.With(gnn.Training{Epochs: 5}).Seed(1).LoadPrediction(t.Context())
	fx.Fails(t, err, "With has no effect")

	oneWay := g.Data()
	oneWay.Links = oneWay.Links[1:]
	if _, err = model.On(l.Graph(fx.Must(graphs.New(oneWay)))).LoadPrediction(t.Context()); !errors.Is(err, gnn.ErrChangedGraph) {
		t.Errorf("got %v on a directed graph", err)
	}
}
