package datasets

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/graph"

	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Gonum is a graph held in any of gonum's types. Only Graph is required.
type Gonum struct {
	Graph graph.Graph
	// Name defaults to "gonum".
	Name string
	// ID names a node in every output. The default is its number in Graph.
	ID func(graph.Node) string
	// Label gives a node's class, or "" if that is unknown.
	Label func(graph.Node) string
	// Features gives a node's features. The default is the identity matrix.
	Features func(graph.Node) []float32
	// SplitSeed draws the split.
	SplitSeed uint64
}

// Convert builds the graph, with its nodes in the order of gonum's numbers.
// Its Notes and its Cleaning say what became of directions and weights.
func (c Gonum) Convert() (*graphs.Graph, error) {
	d := &draft{Verbatim: true, SplitSeed: c.SplitSeed}
	d.Name = cmp.Or(c.Name, "gonum")
	if c.Graph == nil {
		return nil, fmt.Errorf("datasets: %s: there is no graph", d.Name)
	}
	nodes := graph.NodesOf(c.Graph.Nodes())
	slices.SortFunc(nodes, func(a, b graph.Node) int { return cmp.Compare(a.ID(), b.ID()) })
	d.Nodes = len(nodes)
	if err := cmp.Or(c.addNodes(d, nodes), c.addLinks(d, nodes)); err != nil {
		return nil, fmt.Errorf("datasets: %s: %w", d.Name, err)
	}
	return d.finish()
}

func (c Gonum) addNodes(d *draft, nodes []graph.Node) (err error) {
	var (
		labels []string
		rows   [][]float32
	)
	for _, n := range nodes {
		if c.ID != nil {
			d.IDs = append(d.IDs, c.ID(n))
		} else {
			d.IDs = append(d.IDs, strconv.FormatInt(n.ID(), 10))
		}
		if c.Label != nil {
			labels = append(labels, c.Label(n))
		}
		if c.Features != nil {
			rows = append(rows, slices.Clone(c.Features(n)))
		}
	}
	if rows != nil {
		d.Features, err = graphs.DenseFeatures(rows)
	}
	return cmp.Or(err, d.setClasses(labels, nil))
}

func (c Gonum) addLinks(d *draft, nodes []graph.Node) error {
	number := make(map[int64]int, len(nodes))
	for v, n := range nodes {
		number[n.ID()] = v
	}
	weighted, isWeighted := c.Graph.(graph.Weighted)
	for u, from := range nodes {
		for to := c.Graph.From(from.ID()); to.Next(); {
			id, weight := to.Node().ID(), 1.0
			if isWeighted && id != from.ID() {
				weight, _ = weighted.Weight(from.ID(), id)
			}
			v, found := number[id]
			if !found || math.IsNaN(weight) {
				return fmt.Errorf("the edge from %d to %d leaves the graph, or weighs NaN", from.ID(), id)
			}
			d.link(u, v, weight)
		}
	}
	if _, directed := c.Graph.(graph.Directed); directed {
		d.note("the graph is directed, but links have no direction")
	}
	if _, multi := c.Graph.(graph.Multigraph); multi {
		d.note("the lines between two nodes count as one link")
	}
	return nil
}
