package show_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/kernelext/show"
	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

func TestEveryMetricIsShownBesideRandomMasks(t *testing.T) {
	g, _ := fx.Small()
	model := lab.Train(lab.New(lab.Config{}).Graph(g), gnn.GCN{})
	c := lab.Comparison{Model: model, Explainers: []explain.Explainer{explain.Occlusion{}}}
	saved := func(shown show.Shown, name string) string {
		path := filepath.Join(t.TempDir(), name)
		shown.Save(path)
		return string(fx.Must(os.ReadFile(path)))
	}
	for _, text := range []string{saved(show.Comparison(c), "table.md"), saved(show.FidelityCurves(c), "curves.svg")} {
		if !strings.Contains(text, "Occlusion") || !strings.Contains(text, "Random") || !strings.Contains(text, "characterisation") || strings.Contains(text, "AUC") {
			t.Errorf("got %.300s", text)
		}
	}
	if table := saved(show.Comparison(c), "table.md"); !strings.Contains(table, "changed alone") {
		t.Errorf("the table does not judge by real deletion: %s", table)
	}
	masks := lab.Explain(model, explain.Saliency{Features: gnn.PerFeature}, 9)
	if !strings.Contains(saved(show.Features(masks, 9), "features.svg"), "Node 9: top 10") {
		t.Error("the chart of features lacks its title")
	}
	fx.Fails(t, fx.Panic(func() { show.Features(masks, 1) }), "node 1 is not among")
}
