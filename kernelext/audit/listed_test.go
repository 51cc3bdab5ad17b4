package audit_test

import (
	"errors"
	"strings"
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/kernelext/audit"
	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/pkg/attack"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

func TestTheAuditOfADirectedGraphWithNegativeWeights(t *testing.T) {
	d := fx.Tangled(18, graphs.Reading{Directed: true, Weighted: true}, 0).Data()
	for i := range d.Weights {
		d.Weights[i] -= 2
	}
	model := lab.Train(lab.New(lab.Config{}).Graph(fx.Must(graphs.New(d))), fx.LayerModels()["graphconv weighted"])
	report := fx.Must(audit.Audit{
		Model: model, Budgets: []float64{0.1},
		Attacks: func(budget float64) []attack.Method { return []attack.Method{attack.GRBCD{Budget: budget}} },
	}.Load(t.Context()))
	var page strings.Builder
	fx.Must(0, report.WriteHTML(&page))
	for _, text := range []string{
		"a link leads one way", "Repeated edges are one link", "the median weight, -", " → ",
		"could not be trained on this graph: GCN", ">GraphSAGE<", ">retrained on the edits<",
	} {
		if !strings.Contains(page.String(), text) {
			t.Errorf("the page lacks %q", text)
		}
	}
}

func TestAModelWithoutHopsCannotBeAudited(t *testing.T) {
	model := lab.Train(lab.New(lab.Config{}).Graph(fx.Tangled(18, graphs.Reading{}, 0)), gnn.MLP{})
	if _, err := (audit.Audit{Model: model}).Load(t.Context()); !errors.Is(err, gnn.ErrIgnoresMask) {
		t.Errorf("got %v", err)
	}
}
