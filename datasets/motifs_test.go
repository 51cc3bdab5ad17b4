package datasets_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gnnprobe/gnnprobe/datasets"
	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

func ExampleBenchmark_Generate() {
	planted, _ := datasets.TreeCycles.Generate(0)
	fmt.Println(planted.Graph.Name(), planted.Graph.NumNodes(), len(planted.Motifs), planted.Motifs[0])
	// Output: Tree-Cycles 871 60 [{511 512} {512 513} {513 514} {514 515} {515 516} {511 516}]
}

// shape lists the class and the degree of each node of a motif, taken alone.
func shape(g *graphs.Graph, motif []graphs.Link) string {
	degrees := map[int]int{}
	for _, l := range motif {
		degrees[l.U]++
		degrees[l.V]++
	}
	var nodes []string
	for v, degree := range degrees {
		nodes = append(nodes, fmt.Sprint(strings.Fields(g.Classes()[g.Labels()[v]])[0], degree))
	}
	slices.Sort(nodes)
	return strings.Join(nodes, " ")
}

func TestBenchmarksHaveTheirParts(t *testing.T) {
	const house = "bottom2 bottom2 middle3 middle3 top2"
	for b, want := range map[datasets.Benchmark]struct {
		nodes, links, classes, motifs int
		shape                         string
	}{ // the links are those of the base, the motifs with their anchors, and the noise
		datasets.BAShapes:    {700, 295*5 + 80*7 + 20, 4, 80, house},
		datasets.BACommunity: {1400, 2*(296*4+80*7+17) + 350, 8, 160, house},
		datasets.TreeCycles:  {871, 510 + 60*7 + 9, 2, 60, "cycle2 cycle2 cycle2 cycle2 cycle2 cycle2"},
		datasets.TreeGrid:    {1231, 510 + 80*13 + 155, 2, 80, "grid2 grid2 grid2 grid2 grid3 grid3 grid3 grid3 grid4"},
	} {
		for seed := range uint64(5) {
			p := fx.Must(b.Generate(seed))
			g, split := p.Graph, p.Graph.Split()
			if g.NumNodes() != want.nodes || g.NumLinks() != want.links || len(g.Classes()) != want.classes || len(p.Motifs) != want.motifs {
				t.Errorf("%s: got %v with %d motifs", b, g.Summary(), len(p.Motifs))
			}
			if all := slices.Concat(split.Train, split.Val, split.Test); len(all) != want.nodes || g.CheckNodes(all) != nil || len(g.Walker().Within(0, want.nodes)) != want.nodes {
				t.Errorf("%s: the split is no partition, or the graph is not connected", b)
			}
			for _, motif := range p.Motifs {
				if got := shape(g, motif); got != want.shape || slices.ContainsFunc(motif, func(l graphs.Link) bool { return !g.Linked(l.U, l.V) }) {
					t.Fatalf("%s: the motif %v is %s", b, motif, got)
				}
			}
		}
		named := fx.Must(datasets.Load(t.Context(), strings.ToUpper(string(b))))
		if named.Checksum() != fx.Must(b.Generate(0)).Graph.Checksum() || named.Checksum() == fx.Must(b.Generate(1)).Graph.Checksum() {
			t.Errorf("%s: the data set is not that of seed 0, or seed 1 is the same", b)
		}
	}
	_, err := datasets.Benchmark("houses").Generate(0)
	fx.Fails(t, err, `no benchmark "houses"`, "ba-shapes")
}

func TestCommunitiesDifferInTwoFeaturesAndGrowHubs(t *testing.T) {
	g := fx.Must(datasets.BACommunity.Generate(0)).Graph
	gaps, largest := make([]float64, 10), 0
	for v, label := range g.Labels() {
		columns, values := g.Features().Row(v)
		for i, c := range columns {
			gaps[c] += math.Copysign(1.0/700, float64(label)-3.5) * float64(values[i])
		}
		largest = max(largest, g.Degree(v))
	}
	if fx.Near(t, "B's mean minus A's", gaps, []float64{2, 2, 0, 0, 0, 0, 0, 0, 0, 0}, 0.2); largest < 40 {
		t.Errorf("the largest degree is %d, as if links were drawn uniformly", largest)
	}
}
