package lab

import (
	"context"

	"github.com/gnnprobe/gnnprobe/kernelext/tidy"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

func (m Model) prediction() *step[*gnn.Prediction] {
	return modelStep(m, "Predicting with", m.seed, keyOf("", nil),
		func(_ context.Context, b *gnn.Binding, job device.Job) (*gnn.Prediction, error) {
			return b.Predict(job)
		})
}

// LoadPrediction returns every node's logits.
func (m Model) LoadPrediction(ctx context.Context) (*gnn.Prediction, error) {
	return use(ctx, m.data, m.prediction())
}

// Prediction returns every node's logits.
func (m Model) Prediction() *gnn.Prediction { return get(m.LoadPrediction) }

// MCR returns the misclassification rate of the test nodes, in percent.
func (m Model) MCR() float64 {
	g := m.data.Get()
	return m.Prediction().MCR(g, g.Split().Test)
}

// Predictions returns a row for each node: its id, its part of the split, its
// label, its predicted class and its logits.
func (m Model) Predictions() *tidy.Table { return Predictions(m.Get().Graph(), m.Prediction()) }

// Predictions is Model.Predictions for a prediction from any source.
func Predictions(g *graphs.Graph, p *gnn.Prediction) *tidy.Table {
	columns := []string{"id", "split", "label", "predicted"}
	for class := range p.Classes {
		columns = append(columns, "logit "+g.ClassName(class))
	}
	parts, split := make([]string, g.NumNodes()), g.Split()
	for i, nodes := range [][]int{split.Train, split.Val, split.Test} {
		for _, v := range nodes {
			parts[v] = []string{"train", "val", "test"}[i]
		}
	}
	t := tidy.New(columns...)
	for v, predicted := range p.Labels() {
		row := []any{g.ID(v), parts[v], "", g.ClassName(predicted)}
		if label := g.Labels()[v]; label != graphs.Unlabelled {
			row[2] = g.ClassName(label)
		}
		for _, logit := range p.Row(v) {
			row = append(row, logit)
		}
		t.Add(row...)
	}
	return t
}
