package lab_test

import (
	"slices"
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

func TestListsThatCleanToOneGraphShareNoResults(t *testing.T) {
	l, reading := lab.New(lab.Config{}), graphs.Reading{Directed: true, Weighted: true}
	list := func(weight float32, links ...graphs.Link) *graphs.Graph {
		return fx.Must(graphs.New(graphs.Data{
			Nodes: 3, Labels: []int{0, 1, 0}, Split: graphs.Split{Train: []int{0, 1}, Test: []int{2}},
			Links: links, Weights: []float32{weight, 1},
		}))
	}
	forward, other := graphs.Link{V: 1}, graphs.Link{U: 1, V: 2}
	lists := []*graphs.Graph{list(2, forward, other), list(2, graphs.Link{U: 1}, other), list(3, forward, other)}
	model := lab.Train(l.Graph(lists[0]).ReadAs(reading), gnn.GCN{}).With(gnn.Training{Epochs: 1})
	for i, g := range lists {
		moved := model.On(l.Graph(g))
		want := fx.Must(fx.Must(model.Get().Model().On(g)).Predict(device.Job{}))
		if g.Checksum() != lists[0].Checksum() || !slices.Equal(moved.Prediction().Logits, want.Logits) {
			t.Errorf("list %d got another's logits", i)
		}
		if got := moved.Data().Get(); got.Checksum() != fx.Must(g.ReadAs(reading)).Checksum() {
			t.Errorf("list %d is read as %v", i, got.Reading())
		}
	}
}
