package show_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/kernelext/show"
	"github.com/gnnprobe/gnnprobe/pkg/attack"
	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

func ExampleText() {
	show.Text("%d flips", 3)
	// Output: 3 flips
}

func TestWhatIsShownCanBeSaved(t *testing.T) {
	g, _ := fx.Small()
	model := lab.Train(lab.New(lab.Config{}).Graph(g), gnn.GCN{})
	masks, dir := lab.Explain(model, explain.GNNExplainer{}, 0, 9), t.TempDir()
	attacks := show.Attack(lab.Attack(model, attack.Rewire{Insertions: 3}, masks), lab.Attack(model, attack.DICE{Deletions: 2}))
	for _, c := range []struct {
		shown      show.Shown
		file, want string
	}{
		{attacks, "a.csv", "dice,none,48,0,2,2,"},
		{attacks, "a.tex", `EDR \%`},
		{show.Data(model.Data()), "d.md", "| small | 48 |"},
		{show.Training(model), "t.svg", "validation"},
		{show.Neighbourhood(masks, 9), "n.svg", "Why node 9"},
		{show.Answer(lab.Explain(model, explain.Deletion{}), 9), "a.svg", "for the class"},
		{show.Explorer(masks), "e.html", `"ids":["0","9"]`},
	} {
		c.shown.Save(filepath.Join(dir, c.file))
		if text := string(fx.Must(os.ReadFile(filepath.Join(dir, c.file)))); !strings.Contains(text, c.want) {
			t.Errorf("%s lacks %q", c.file, c.want)
		}
	}
	fx.Fails(t, fx.Panic(func() { attacks.Save(filepath.Join(dir, "a.xlsx")) }), ".xlsx")
	fx.Fails(t, fx.Panic(func() { show.Neighbourhood(masks, 1) }), "node 1 is not among")
}
