package figure_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/kernelext/figure"
	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// drawn returns charts as SVG.
func drawn(t *testing.T, charts ...figure.Chart) string {
	path := filepath.Join(t.TempDir(), "figure.svg")
	fx.Must(0, figure.Figure{Charts: charts}.Save(path))
	return string(fx.Must(os.ReadFile(path)))
}

func multigraph(r graphs.Reading, links ...graphs.Link) *graphs.Graph {
	return fx.Must(graphs.New(graphs.Data{Nodes: 3, Labels: []int{0, 1, 0}, Links: links, Reading: r}))
}

func TestDirectionsRepeatsAndSelfLoopsAreDrawn(t *testing.T) {
	directed, forward, loop := graphs.Reading{Directed: true}, graphs.Link{V: 1}, graphs.Link{U: 1, V: 1}
	seen := map[string]bool{}
	for name, g := range map[string]*graphs.Graph{
		"undirected": multigraph(graphs.Reading{}, forward),
		"forward":    multigraph(directed, forward),
		"backward":   multigraph(directed, graphs.Link{U: 1}),
		"both":       multigraph(directed, forward, graphs.Link{U: 1}),
		"looped":     multigraph(directed, forward, loop),
		"repeated":   multigraph(directed, forward, forward, forward),
	} {
		for _, chart := range []figure.Chart{figure.Network{Graph: g}, figure.Edit{Graph: g, Node: 1}} {
			svg := drawn(t, chart)
			if seen[svg] || strings.Contains(svg, "×3") != (name == "repeated") || strings.Contains(svg, "NaN") {
				t.Errorf("%s: the %T looks like another, or is wrongly marked", name, chart)
			}
			seen[svg] = true
		}
	}
}

func TestAnExplanationShowsEachRepeat(t *testing.T) {
	g := multigraph(graphs.Reading{Directed: true}, graphs.Link{V: 1}, graphs.Link{V: 1}, graphs.Link{U: 1, V: 1})
	edges := []explain.Edge{{Target: 1, Weight: 0.5}, {Target: 1, Weight: 0.5}, {Source: 1, Target: 1, Weight: 0.5}}
	paths := func(edges []explain.Edge) int {
		different := map[string]bool{}
		for line := range strings.Lines(drawn(t, figure.Explanation{Graph: g, Mask: explain.Mask{Node: 1, Edges: edges}})) {
			different[line] = true
		}
		return len(different)
	}
	if one, two, three := paths(edges[:1]), paths(edges[:2]), paths(edges); two != one+2 || three != two+2 {
		t.Errorf("each edge should add a line and a head, but there are %d, %d and %d shapes", one, two, three)
	}
	if svg := drawn(t, figure.Explanation{Graph: g}); !strings.Contains(svg, "no edge leads to it") {
		t.Error("a node with outgoing edges alone is said to have no links")
	}
}
