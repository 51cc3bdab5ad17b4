package notebooks_test

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/kernelext/kernel"
	"github.com/gnnprobe/gnnprobe/kernelext/store"
	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// ownGraph describes a random graph that a user might bring.
type ownGraph struct {
	nodes, links, features int
	// isolated counts the last nodes, which have no links.
	isolated int
	class    func(v int) int
	// joins says which pairs may be linked. The default is mostly those of one class.
	joins func(u, v int) bool
	// idFormat and classFormat make a name of a number.
	idFormat, classFormat string
	// noise hides the class in the features.
	noise float64
	npz   bool
}

func inTurn(classes int) func(int) int { return func(v int) int { return v % classes } }

func TestYourOwnGraphNeedsOnlyItsFirstCellChanged(t *testing.T) {
	needJupyter(t)
	t.Setenv("JUPYTER_DATA_DIR", t.TempDir())
	t.Setenv(store.Env, t.TempDir())
	fx.Must(kernel.Installer{Backend: device.Go}.Install(t.Context()))
	source := fx.Must(os.ReadFile(fx.Path("notebooks/your-own-graph.ipynb")))
	rare := func(v int) int { return min(v%12, 1) }

	for name, c := range map[string]struct {
		graph ownGraph
		want  []string
	}{
		"a mean degree of 7, and long names in other scripts": {
			ownGraph{nodes: 120, links: 420, features: 4, class: inTurn(3),
				idFormat: "李雷 Featherstonehaugh-%d", classFormat: "系%d"},
			[]string{"In the figure: #1", "李雷 Featherstonehaugh-", "Every node has a label"},
		},
		"two unbalanced classes that cannot be learned": {
			ownGraph{nodes: 240, links: 300, features: 1, noise: 1e3, class: rare, joins: func(_, _ int) bool { return true }},
			[]string{"balanced error", "no better than the majority class"},
		},
		"tiny, and with no link inside a class": {
			ownGraph{nodes: 5, links: 4, features: 2, class: inTurn(2), joins: func(u, v int) bool { return u%2 != v%2 }},
			[]string{"One of the 2 targets is 50 points"},
		},
		"no features, and in pieces with isolated nodes": {
			ownGraph{nodes: 90, links: 50, isolated: 30, class: inTurn(2), joins: func(u, v int) bool { return u/6 == v/6 }},
			[]string{"One of the 18 targets"},
		},
		"an npz of thousands of nodes and many classes": {
			ownGraph{nodes: 2100, links: 4000, features: 8, class: inTurn(30), npz: true},
			[]string{"graph.npz, SHA-256", "One of the 420 targets"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			firstCell := fmt.Sprintf("var data = lab.File(datasets.File{%s})", c.graph.write())
			fx.Must(0, os.WriteFile("own.ipynb", withFirstCell(source, firstCell), 0o600))
			if err := (kernel.Report{Notebook: "own.ipynb", HTML: "own.html"}).Write(t.Context()); err != nil {
				t.Fatal(err)
			}
			inspect(t, fx.Must(os.Getwd())+"/own.html", 3, append(c.want, "from the file")...)
		})
	}
}

func withFirstCell(source []byte, code string) []byte {
	var notebook map[string]any
	fx.Must(0, json.Unmarshal(source, &notebook))
	cells := notebook["cells"].([]any)
	first := slices.IndexFunc(cells, func(cell any) bool { return cell.(map[string]any)["cell_type"] == "code" })
	cells[first].(map[string]any)["source"] = code
	return fx.Must(json.Marshal(notebook))
}

// draw returns the ends of each link, and each node's features.
func (g ownGraph) draw() (sources, targets []int64, features [][]float32) {
	random := rand.New(rand.NewPCG(1, 2))
	if g.joins == nil {
		g.joins = func(u, v int) bool { return g.class(u) == g.class(v) || random.IntN(20) == 0 }
	}
	for linked := map[[2]int]bool{}; len(sources) < g.links; {
		u, v := random.IntN(g.nodes-g.isolated), random.IntN(g.nodes-g.isolated)
		if u < v && !linked[[2]int{u, v}] && g.joins(u, v) {
			linked[[2]int{u, v}] = true
			sources, targets = append(sources, int64(u)), append(targets, int64(v))
		}
	}
	features = make([][]float32, g.nodes)
	for v := range features {
		for bit := range g.features {
			features[v] = append(features[v], float32(g.class(v)>>bit&1)+float32((0.5+g.noise)*random.NormFloat64()))
		}
	}
	return sources, targets, features
}

// write saves the graph in the working folder, and returns the fields of its datasets.File.
func (g ownGraph) write() string {
	sources, targets, features := g.draw()
	if g.npz {
		g.writeNPZ(slices.Concat(sources, targets), slices.Concat(features...))
		return `Path: "graph.npz"`
	}
	id := func(v int64) string { return fmt.Sprintf(cmp.Or(g.idFormat, "n%d"), v) }
	var links, nodes strings.Builder
	links.WriteString("source,target")
	for i, u := range sources {
		fmt.Fprintf(&links, "\n%s,%s", id(u), id(targets[i]))
	}
	nodes.WriteString("id,label")
	for feature := range g.features {
		fmt.Fprint(&nodes, ",f", feature)
	}
	for v, row := range features {
		fmt.Fprintf(&nodes, "\n%s,"+cmp.Or(g.classFormat, "c%d"), id(int64(v)), g.class(v))
		for _, x := range row {
			fmt.Fprint(&nodes, ",", x)
		}
	}
	fx.Must(0, os.WriteFile("links.csv", []byte(links.String()), 0o600))
	fx.Must(0, os.WriteFile("nodes.csv", []byte(nodes.String()), 0o600))
	return `Path: "links.csv", NodeTable: "nodes.csv"`
}

func (g ownGraph) writeNPZ(edgeIndex []int64, features []float32) {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	add := func(name, kind, shape string, values any) {
		header := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }\n", kind, shape)
		array := fx.Must(archive.Create(name + ".npy"))
		for _, part := range []any{[]byte("\x93NUMPY\x01\x00"), uint16(len(header)), []byte(header), values} {
			fx.Must(0, binary.Write(array, binary.LittleEndian, part))
		}
	}
	var labels []int64
	for v := range g.nodes {
		labels = append(labels, int64(g.class(v)))
	}
	add("edge_index", "<i8", fmt.Sprint("2, ", g.links), edgeIndex)
	add("x", "<f4", fmt.Sprint(g.nodes, ", ", g.features), features)
	add("y", "<i8", fmt.Sprint(g.nodes, ","), labels)
	fx.Must(0, archive.Close())
	fx.Must(0, os.WriteFile("graph.npz", file.Bytes(), 0o600))
}
