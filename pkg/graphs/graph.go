// Package graphs holds the immutable graph that everything else works on: edges,
// node features, labels and a train/validation/test split.
//
// An edge carries messages from its source to its target. A link is what an
// attack flips: all the edges between two different nodes, or in a directed graph
// those that lead one way. By default a graph is undirected and has two edges for
// each link. Another [Reading] keeps directions, weights, attributes, repeated
// edges and self-loops.
package graphs

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
)

// Unlabelled is the label of a node whose class is unknown.
const Unlabelled = -1

// ErrInvalid is wrapped by every error about malformed input.
var ErrInvalid = errors.New("graphs: invalid input")

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
}

// Graph is nodes and the edges between them. It never changes, so it is safe for
// concurrent use. Slices that its methods return are views, and must not be
// written to.
type Graph struct {
	data    Data     // without the links and what they carry, which list has
	dropped []string // the ids of the nodes that LargestComponent left out
	list    *listing
	adjacency
}

// New checks d and builds its graph, in O(links log degree) time.
func New(d Data) (*Graph, error) {
	if d.Nodes < 1 || d.Nodes > math.MaxInt32 {
		return nil, invalid("a graph needs 1 to %d nodes, not %d", math.MaxInt32, d.Nodes)
	}
	list, err := listingOf(&d)
	if err != nil {
		return nil, err
	}
	g := &Graph{data: withDefaults(d), list: list}
	checked := make(chan error)
	go func() { checked <- g.data.checkNodes() }()
	g.connect()
	if err := <-checked; err != nil {
		return nil, err
	}
	return g, nil
}

// Name returns the data set's name.
func (g *Graph) Name() string { return g.data.Name }

// Notes say how the graph was read. A graph that was not read from a user's
// own data has none.
func (g *Graph) Notes() []string {
	if g.data.Notes == nil {
		return nil
	}
	notes := slices.Clone(g.data.Notes)
	if g.list.spare != nil {
		notes = append(notes, g.list.spare.Notes(g.Reading(), g.Columns())...)
	}
	return append(notes, "the graph is read as "+g.Reading().String())
}

// Output returns Data.Output and Data.OutputOf.
func (g *Graph) Output() (values []float32, of uint32) { return g.data.Output, g.data.OutputOf }

// NumNodes returns the number of nodes. They are numbered from 0.
func (g *Graph) NumNodes() int { return g.data.Nodes }

// Nodes returns a new list of all the nodes.
func (g *Graph) Nodes() []int {
	nodes := make([]int, g.NumNodes())
	for v := range nodes {
		nodes[v] = v
	}
	return nodes
}

// Features returns the nodes' features.
func (g *Graph) Features() *Features { return g.data.Features }

// FeatureNames returns the features' names, or nil.
func (g *Graph) FeatureNames() []string { return g.data.FeatureNames }

// ClassName returns a class's name, or its number if the graph lacks it.
func (g *Graph) ClassName(class int) string {
	if class < len(g.data.Classes) {
		return g.data.Classes[class]
	}
	return strconv.Itoa(class)
}

// Benchmark reports whether the graph is a named data set, or was made from one.
func (g *Graph) Benchmark() bool { return g.data.Benchmark }

// Labels returns each node's class, or Unlabelled.
func (g *Graph) Labels() []int { return g.data.Labels }

// Classes returns the names of the classes.
func (g *Graph) Classes() []string { return g.data.Classes }

// Split returns the training, validation and test nodes.
func (g *Graph) Split() Split { return g.data.Split }

// ID returns the name that the user knows node v by.
func (g *Graph) ID(v int) string { return g.data.ID(v) }

// NodesByID returns a new map from each node's ID to its number.
func (g *Graph) NodesByID() map[string]int {
	nodes := make(map[string]int, g.NumNodes())
	for v := range g.NumNodes() {
		nodes[g.ID(v)] = v
	}
	return nodes
}

// CheckNodes returns an error if a node is not in the graph or is listed twice.
func (g *Graph) CheckNodes(nodes []int) error {
	seen := make([]bool, g.NumNodes())
	for _, v := range nodes {
		if v >= g.NumNodes() && g.dropped != nil {
			return invalid("there is no node %d: the largest component's nodes are numbered anew, 0 to %d", v, g.NumNodes()-1)
		}
		if v < 0 || v >= g.NumNodes() {
			return invalid("there is no node %d: the nodes are 0 to %d", v, g.NumNodes()-1)
		}
		if seen[v] {
			return invalid("node %s is listed twice", g.ID(v))
		}
		seen[v] = true
	}
	return nil
}

// Data returns a description from which New builds an equal graph. That of a
// cleaned graph has each link once. Any other has the links as they were listed.
func (g *Graph) Data() Data {
	d := withDefaults(g.data)
	if g.Reading().Cleans() {
		d.Links, d.IgnoredWeights, d.ZeroWeights = slices.Collect(g.Links()), g.cleaning.Weights, g.cleaning.ZeroWeights
		return d
	}
	for _, p := range g.list.ends {
		d.Links = append(d.Links, Link{int(p.source), int(p.target)})
	}
	d.Weights, d.Attributes = slices.Clone(g.list.weights), cloneColumns(g.list.attributes)
	d.AttributeNames = slices.Clone(g.list.names.Attributes)
	return d
}
