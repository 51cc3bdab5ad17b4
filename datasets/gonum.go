package datasets

import (
	"cmp"
	"fmt"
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
	// Attributes gives those of an edge: a graph.Edge, or in a multigraph a graph.Line.
	Attributes func(edge any) []float32
	// Reading says whether directions, weights, attributes, repeats and self-loops count.
	Reading graphs.Reading
	// SplitSeed draws the split.
	SplitSeed uint64
}

// Convert builds the graph, with its nodes in the order of gonum's numbers.
// Its Notes and its Cleaning say what became of directions and weights. An
// undirected edge is listed in both directions.
func (c Gonum) Convert() (*graphs.Graph, error) {
	d := &draft{Verbatim: true, SplitSeed: c.SplitSeed}
	d.Name, d.Data.Reading = cmp.Or(c.Name, "gonum"), c.Reading
	if c.Graph == nil {
		return nil, fmt.Errorf("datasets: %s: there is no graph", d.Name)
	}
	nodes := sortedByID(graph.NodesOf(c.Graph.Nodes()))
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
	for u, from := range nodes {
		for _, to := range sortedByID(graph.NodesOf(c.Graph.From(from.ID()))) {
			v, found := number[to.ID()]
			if !found {
				return fmt.Errorf("the edge from %d to %d leaves the graph", from.ID(), to.ID())
			}
			for _, edge := range c.between(from.ID(), to.ID()) {
				if err := c.addEdge(d, u, v, edge); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// between returns the edge from one node to another, or in a multigraph its lines.
func (c Gonum) between(from, to int64) (edges []any) {
	switch g := c.Graph.(type) {
	case graph.WeightedMultigraph:
		for _, line := range sortedByID(graph.WeightedLinesOf(g.WeightedLines(from, to))) {
			edges = append(edges, line)
		}
	case graph.Multigraph:
		for _, line := range sortedByID(graph.LinesOf(g.Lines(from, to))) {
			edges = append(edges, line)
		}
	case graph.Weighted:
		edges = []any{g.WeightedEdge(from, to)}
	default:
		edges = []any{g.Edge(from, to)}
	}
	return edges
}

func (c Gonum) addEdge(d *draft, u, v int, edge any) error {
	d.link(u, v)
	switch c.Graph.(type) {
	case graph.WeightedMultigraph, graph.Weighted:
		if weighted, ok := edge.(interface{ Weight() float64 }); ok {
			d.weigh(weighted.Weight())
		}
	}
	if c.Attributes == nil {
		return nil
	}
	row := c.Attributes(edge)
	if len(d.Links) == 1 {
		d.Attributes = make([][]float32, len(row))
	}
	if len(row) != len(d.Attributes) {
		return fmt.Errorf("the edge from %s to %s has %d attributes, but the first has %d",
			d.ID(u), d.ID(v), len(row), len(d.Attributes))
	}
	for a, x := range row {
		d.Attributes[a] = append(d.Attributes[a], x)
	}
	return nil
}

// sortedByID undoes the random order of gonum's maps.
func sortedByID[T interface{ ID() int64 }](list []T) []T {
	slices.SortFunc(list, func(a, b T) int { return cmp.Compare(a.ID(), b.ID()) })
	return list
}
