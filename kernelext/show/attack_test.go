package show_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/kernelext/show"
	"github.com/gnnprobe/gnnprobe/pkg/attack"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

func TestAnAttackOnAUselessModelOpensWithItsVerdict(t *testing.T) {
	// All the nodes of this ring look alike to GraphSAGE, whatever their links.
	d := graphs.Data{Name: "ring", Nodes: 20, Classes: []string{"common", "rare"}}
	for v := range d.Nodes {
		d.Links = append(d.Links, graphs.Link{U: v, V: (v + 1) % d.Nodes})
		d.Labels = append(d.Labels, v%5/4)
		d.Split.Train, d.Split.Test = append(d.Split.Train, v), append(d.Split.Test, v)
	}
	d.Features = lab.Must(graphs.DenseFeatures(slices.Repeat([][]float32{{0}}, d.Nodes)))
	model := lab.Train(lab.New(lab.Config{}).Graph(lab.Must(graphs.New(d))), gnn.SAGE{Depth: 1})

	out, stdout := lab.Must(os.Create(filepath.Join(t.TempDir(), "out"))), os.Stdout
	os.Stdout = out
	defer func() { os.Stdout = stdout }()
	show.Attack(lab.Attack(model, attack.DICE{Budget: 0.15}), lab.Attack(model, attack.DICE{Budget: 0.15, Gamma: 0}))
	text := strings.Join(strings.Fields(string(lab.Must(os.ReadFile(out.Name())))), " ")
	for _, want := range []string{"dice, gamma 0 20 0 3 3 ", "error on class rare 4 100.0 100.0 100.0"} {
		if !strings.HasPrefix(text, "GraphSAGE on ring. The model is no better than") || !strings.Contains(text, want) {
			t.Errorf("%q lacks the verdict or %q", text, want)
		}
	}
}
