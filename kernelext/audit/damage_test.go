package audit_test

import (
	"slices"
	"strings"
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/kernelext/audit"
	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/pkg/attack"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// quickAudit audits a model of the reference graph on an edited copy of that graph.
func quickAudit(t *testing.T, a gnn.Architecture, edit func(*graphs.Data)) (report *audit.Report, page string) {
	small, _ := fx.Small()
	d, l := small.Data(), lab.New(lab.Config{})
	edit(&d)
	report = fx.Must(audit.Audit{
		Model:   lab.Train(l.Graph(small), a).On(l.Graph(fx.Must(graphs.New(d)))),
		Budgets: []float64{0.05},
		Threat:  attack.Threat{Targets: []int{30, 31}},
		Attacks: func(budget float64) []attack.Method {
			return []attack.Method{attack.GRBCD{Budget: budget}, attack.GRBCD{Budget: budget, Loss: attack.CW}}
		},
	}.Load(t.Context()))
	var text strings.Builder
	fx.Must(0, report.WriteHTML(&text))
	return report, text.String()
}

func TestAUselessModelsAuditOpensWithItsVerdict(t *testing.T) {
	report, _ := quickAudit(t, gnn.SAGE{}, func(d *graphs.Data) {
		d.Split.Train = nil // so no other model is trained
		blank := slices.Repeat([][]float32{make([]float32, d.Features.Width())}, d.Nodes)
		d.Features, d.Links = fx.Must(graphs.DenseFeatures(blank)), nil
		for v := range d.Nodes { // a ring, so that all nodes look alike
			d.Links = append(d.Links, graphs.Link{U: v, V: (v + 1) % d.Nodes})
		}
	})
	if first := report.Parts[0].Text; !strings.Contains(first, "no better than") || !strings.Contains(first, "one class") {
		t.Errorf("the report opens with %q", first)
	}
}

func TestAnAuditWithoutLabelsCountsChangedClasses(t *testing.T) {
	report, page := quickAudit(t, gnn.GCN{}, func(d *graphs.Data) {
		d.Labels, d.Classes, d.Split = nil, nil, graphs.Split{}
		d.Links, d.Notes = append(d.Links, graphs.Link{U: 1, V: 1}), []string{"a <note>"}
	})
	for _, text := range []string{"whose class changed", ">grbcd<", ">grbcd, loss cw<", "1 self-loops dropped", "a &lt;note&gt;"} {
		if !strings.Contains(page, text) {
			t.Errorf("the page lacks %q", text)
		}
	}
	if report.Worst.Changed == 0 || strings.Contains(page, "NaN%") || strings.Contains(page, "Verdict") {
		t.Errorf("%v%% changed, and the report opens with %q", report.Worst.Changed, report.Parts[0].Text)
	}
}
