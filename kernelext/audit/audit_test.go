package audit_test

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/kernelext/audit"
	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/pkg/attack"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

func ExampleAudit() {
	model := lab.Train(lab.New(lab.Config{}).Dataset("demo"), gnn.GCN{}).With(gnn.Training{Epochs: 20})
	report, _ := audit.Audit{
		Model: model, Budgets: []float64{0.01}, Threat: attack.Threat{Targets: []int{0, 1, 2, 3}},
		Attacks: func(budget float64) []attack.Method { return []attack.Method{attack.Search{Budget: budget}} },
	}.Load(context.Background())
	fmt.Println(report.Title+":", report.Worst.Method, report.Worst.MCR)
	// Output: Robustness of GCN on demo (synthetic): search 100
}

func TestThePageIsWholeAndNamesStayText(t *testing.T) {
	small, _ := fx.Small()
	d := small.Data()
	d.Name = "<script>graph"
	for v := range d.Nodes {
		d.IDs = append(d.IDs, fmt.Sprintf("<script>%d", v))
	}
	g := fx.Must(graphs.New(d))
	model := lab.Train(lab.New(lab.Config{}).Graph(g), gnn.SAGE{})
	report := fx.Must(audit.Audit{Model: model, Budgets: []float64{3, 0.05}}.Load(t.Context()))
	var page strings.Builder
	fx.Must(0, report.WriteHTML(&page))

	for _, text := range []string{"prbcd", "grbcd", "pgd CE", "Not run: dice at 300%", "insert &lt;script&gt;",
		"retrained on the edits", "GAT", "mean similarity", g.Checksum()} {
		if !strings.Contains(page.String(), text) {
			t.Errorf("the page lacks %q", text)
		}
	}
	if found := regexp.MustCompile(`<script|src="[^d]|href=|ZgotmplZ|NaN<`).FindString(page.String()); found != "" {
		t.Errorf("the page holds %q", found)
	}
	for _, part := range report.Parts {
		if part.Table != nil && part.Table.Columns()[1] == "the model" {
			if rates := part.Table.Floats("the model"); rates[0] != report.Worst.CleanMCR || rates[1] != report.Worst.MCR {
				t.Errorf("the transfer table gives the model %v, and the attack %v", rates, report.Worst.MCR)
			}
			return
		}
	}
	t.Error("there is no transfer table")
}
