package datasets

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/gnnprobe/gnnprobe/internal/seeded"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Benchmark names one of the generated graphs of Ying et al. (2019). Small
// motifs hang from a base graph, and a node's class is its place in a motif, so
// the right explanation is known. With seed 0, each is also a data set.
type Benchmark string

// The benchmarks.
const (
	// BAShapes has 80 houses on a Barabási-Albert graph of 300 nodes.
	BAShapes Benchmark = "ba-shapes"
	// BACommunity joins two such graphs, whose features differ, by 350 links.
	BACommunity Benchmark = "ba-community"
	// TreeCycles has 60 cycles of six nodes on a binary tree of 511.
	TreeCycles Benchmark = "tree-cycles"
	// TreeGrid has 80 grids of three by three nodes on that tree.
	TreeGrid Benchmark = "tree-grid"
)

// Benchmarks returns the four benchmarks.
func Benchmarks() []Benchmark { return []Benchmark{BAShapes, BACommunity, TreeCycles, TreeGrid} }

// Planted is a graph with the motifs that explain its classes.
type Planted struct {
	Graph *graphs.Graph
	// Motifs has each motif's links. No two motifs share a node.
	Motifs [][]graphs.Link
}

// motif is a small graph. Its node 0 is the one linked to the base.
type motif struct {
	labels []int
	links  [][2]int
}

var (
	house = motif{[]int{1, 1, 2, 2, 3}, [][2]int{{0, 1}, {1, 2}, {2, 3}, {0, 3}, {0, 4}, {1, 4}}}
	cycle = motif{slices.Repeat([]int{1}, 6), [][2]int{{0, 1}, {1, 2}, {2, 3}, {3, 4}, {4, 5}, {0, 5}}}
	grid  = motif{slices.Repeat([]int{1}, 9), [][2]int{{0, 1}, {1, 2}, {3, 4}, {4, 5}, {6, 7}, {7, 8}, {0, 3}, {3, 6}, {1, 4}, {4, 7}, {2, 5}, {5, 8}}}

	houseClasses = []string{"base", "middle", "bottom", "top"}
)

// Generate builds the graph. Its nodes are split at random: four fifths for
// training, and a tenth each for validation and testing.
func (b Benchmark) Generate(seed uint64) (Planted, error) {
	p := planting{random: seeded.Rand(seed, string(b))}
	switch b {
	case BAShapes:
		p.Name, p.Classes = "BA-Shapes", houseClasses
		p.addPart(p.preferential(5), house, 80, 0.01)
	case BACommunity:
		p.Name = "BA-Community"
		p.addCommunities()
	case TreeCycles:
		p.Name, p.Classes = "Tree-Cycles", []string{"tree", "cycle"}
		p.addPart(binaryTree(), cycle, 60, 0.01)
	case TreeGrid:
		p.Name, p.Classes = "Tree-Grid", []string{"tree", "grid"}
		p.addPart(binaryTree(), grid, 80, 0.1)
	default:
		return Planted{}, fmt.Errorf("datasets: there is no benchmark %q: use one of %q", string(b), Benchmarks())
	}
	var err error
	if p.Features, err = p.features(b == BACommunity); err != nil {
		return Planted{}, err
	}
	nodes, tenth := p.random.Perm(p.Nodes), p.Nodes/10
	p.Split = graphs.Split{Train: nodes[2*tenth:], Val: nodes[:tenth], Test: nodes[tenth : 2*tenth]}
	p.Benchmark = true
	g, err := graphs.New(p.Data)
	if err != nil {
		return Planted{}, err
	}
	return Planted{g.Settled(), p.motifs}, nil // the order of a link's ends means nothing
}

// planting is a benchmark being built. Its links have their smaller node first.
type planting struct {
	graphs.Data
	motifs [][]graphs.Link
	random *rand.Rand
}

// preferential returns a Barabási-Albert graph in which each new node makes that many links.
func (p *planting) preferential(links int) motif {
	base := motif{labels: make([]int, 300)}
	var urn []int // a node is in it once for each of its links
	for v := links; v < len(base.labels); v++ {
		var chosen []int
		for len(chosen) < links {
			u := len(chosen)
			if v > links {
				u = urn[p.random.IntN(len(urn))]
			}
			if !slices.Contains(chosen, u) {
				chosen = append(chosen, u)
			}
		}
		for _, u := range chosen {
			base.links, urn = append(base.links, [2]int{u, v}), append(urn, u, v)
		}
	}
	return base
}

func binaryTree() motif {
	base := motif{labels: make([]int, 511)}
	for v := 1; v < len(base.labels); v++ {
		base.links = append(base.links, [2]int{(v - 1) / 2, v})
	}
	return base
}

// add appends a copy of m, and returns its links.
func (p *planting) add(m motif) (links []graphs.Link) {
	for _, l := range m.links {
		links = append(links, graphs.Link{U: p.Nodes + l[0], V: p.Nodes + l[1]})
	}
	p.Nodes, p.Labels, p.Links = p.Nodes+len(m.labels), append(p.Labels, m.labels...), append(p.Links, links...)
	return links
}

// addPart appends a base, copies of m on distinct nodes of it, and random links
// among them all, as a share of the others.
func (p *planting) addPart(base, m motif, copies int, noise float64) {
	first, earlierLinks := p.Nodes, len(p.Links)
	p.add(base)
	for _, anchor := range p.random.Perm(len(base.labels))[:copies] {
		p.Links = append(p.Links, graphs.Link{U: first + anchor, V: p.Nodes})
		p.motifs = append(p.motifs, p.add(m))
	}
	p.addRandomLinks(int(noise*float64(len(p.Links)-earlierLinks)), first, first, p.Nodes-first)
}

// addRandomLinks adds n new links, between the size nodes from u and those from v.
func (p *planting) addRandomLinks(n, u, v, size int) {
	for total := len(p.Links) + n; len(p.Links) < total; {
		l := graphs.Link{U: u + p.random.IntN(size), V: v + p.random.IntN(size)}.Ordered()
		if l.U != l.V && !slices.Contains(p.Links, l) {
			p.Links = append(p.Links, l)
		}
	}
}

func (p *planting) addCommunities() {
	for _, community := range []string{"A", "B"} {
		first := p.Nodes
		p.addPart(p.preferential(4), house, 80, 0.01)
		for v := first; v < p.Nodes; v++ {
			p.Labels[v] += len(p.Classes)
		}
		for _, class := range houseClasses {
			p.Classes = append(p.Classes, class+" "+community)
		}
	}
	p.addRandomLinks(350, 0, p.Nodes/2, p.Nodes/2)
}

// features gives each node ten ones. With communities it gives ten normal
// numbers, of which the first two lie around -1 in one half and 1 in the other.
func (p *planting) features(communities bool) (*graphs.Features, error) {
	rows := make([][]float32, p.Nodes)
	for v := range rows {
		if rows[v] = slices.Repeat([]float32{1}, 10); !communities {
			continue
		}
		for i := range rows[v] {
			if rows[v][i] = float32(p.random.NormFloat64()); i < 2 {
				rows[v][i] = rows[v][i]/2 + float32(2*(2*v/p.Nodes)-1)
			}
		}
	}
	return graphs.DenseFeatures(rows)
}
