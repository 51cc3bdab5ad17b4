package show_test

import (
	"os"
	"strings"
	"testing"

	"github.com/gnnprobe/gnnprobe/datasets"
	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/kernelext/show"
	"github.com/gnnprobe/gnnprobe/kernelext/store"
	"github.com/gnnprobe/gnnprobe/pkg/attack"
	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

func TestAFilesNamesStayTextInEveryExport(t *testing.T) {
	t.Chdir(t.TempDir())
	fx.Must(0, os.WriteFile("links.csv", []byte("<script>,=1+1\n=1+1,a_b&c\nlone,pair\n"), 0o600))
	fx.Must(0, os.WriteFile("nodes.csv", []byte("id,label\nlone,\npair,\n<script>,<i>\n=1+1,b\na_b&c,<i>\n"), 0o600))
	data := lab.New(lab.Config{}).File(datasets.File{Path: "links.csv", NodeTable: "nodes.csv"}).LargestComponent()
	model, middle := lab.Train(data, gnn.GCN{}).With(gnn.Training{Epochs: 2}), data.Nodes("=1+1")
	table, figure := show.Table(model.Predictions()), show.Neighbourhood(lab.Explain(model, explain.GNNExplainer{}, middle...), middle...)
	for file, want := range map[string][]string{
		"t.html": {"&lt;script&gt;", "=1+1", "a_b&amp;c", "&lt;i&gt;"},
		"t.tex":  {`\textless{}script\textgreater{}`, "=1+1", `a\_b\&c`},
		"t.csv":  {"\n<script>,", "\n'=1+1,", "\na_b&c,"},
		"f.svg":  {"&lt;script&gt;", "Why node =1+1", "a_b&amp;c", "&lt;i&gt;"},
	} {
		map[byte]show.Shown{'t': table, 'f': figure}[file[0]].Save(file)
		text := string(fx.Must(os.ReadFile(file)))
		for _, part := range want {
			if !strings.Contains(text, part) || strings.Contains(text, "lone") || file != "t.csv" && strings.Contains(text, "<script>") {
				t.Errorf("%s lacks %q, or has too much:\n%s", file, part, text)
			}
		}
	}
	fx.Fails(t, fx.Panic(func() { data.Nodes("lone") }), `"lone"`, "dropped")
}

func TestALayerOfOnesOwnIsCheckedExplainedAndAttacked(t *testing.T) {
	t.Setenv(store.Env, t.TempDir())
	summing := gnn.Stack{Layer: func(p gnn.Params, g gnn.Layout, x gnn.Nodes, width int) gnn.Nodes {
		return p.Linear("lin", gnn.Glorot, x.Add(g.Sum(x)), width)
	}}
	show.Conformance(summing)
	g, _ := fx.Small()
	model := lab.Train(lab.New(lab.Config{}).Graph(g), summing)
	masks, attacked := lab.Explain(model, explain.GNNExplainer{}, 9).Get(), lab.Attack(model, attack.PGD{Budget: 0.2, Loss: attack.CW}).Get()
	if masks.NumWeights() == 0 || attacked.MCR <= attacked.CleanMCR {
		t.Errorf("got %d weights, and an MCR of %v from %v", masks.NumWeights(), attacked.MCR, attacked.CleanMCR)
	}
	deaf := func(p gnn.Params, _ gnn.Layout, x gnn.Nodes, width int) gnn.Nodes {
		return p.Linear("lin", gnn.Glorot, x, width)
	}
	fx.Fails(t, fx.Panic(func() { show.Conformance(gnn.Stack{Layer: deaf}) }), "ignores the edge mask")
}
