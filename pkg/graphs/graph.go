// Package graphs holds the immutable graph that everything else works on:
// undirected links, node features, labels and a train/validation/test split.
//
// A link joins two nodes and has no direction. An edge is one direction of a
// link, so a graph has twice as many edges as links.
package graphs

import (
	"errors"
	"fmt"
	"iter"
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

// Link joins nodes U and V. Links that a Graph returns have U < V.
type Link struct{ U, V int }

// Ordered returns the link with its smaller node first.
func (l Link) Ordered() Link { return Link{min(l.U, l.V), max(l.U, l.V)} }

// Cleaning says how New changed the links it was given.
type Cleaning struct {
	SelfLoops   int // entries dropped because both ends were one node
	Repeats     int // entries dropped because an earlier one had the same direction
	Mirrored    int // links given in one direction only
	Weights     int // links whose weight was not 1, and was ignored
	ZeroWeights int // entries dropped because their weight was 0
}

func (c Cleaning) String() string {
	text := fmt.Sprintf("%d self-loops dropped, %d repeats dropped, %d links mirrored", c.SelfLoops, c.Repeats, c.Mirrored)
	if c.Weights > 0 {
		text += fmt.Sprintf(", %d weights ignored", c.Weights)
	}
	if c.ZeroWeights > 0 {
		text += fmt.Sprintf(", %d links of weight 0 dropped", c.ZeroWeights)
	}
	return text
}

// Graph is an undirected graph without self-loops or repeated links. It never
// changes, so it is safe for concurrent use. Slices that its methods return
// are views, and must not be written to.
type Graph struct {
	data       Data // without Links
	cleaning   Cleaning
	dropped    []string // the ids of the nodes that LargestComponent left out
	offsets    []int    // node v's neighbours are neighbours[offsets[v]:offsets[v+1]]
	neighbours []int
}

// New checks d and builds its graph, in O(links log degree) time.
func New(d Data) (*Graph, error) {
	if d.Nodes < 1 || d.Nodes > math.MaxInt32 {
		return nil, invalid("a graph needs 1 to %d nodes, not %d", math.MaxInt32, d.Nodes)
	}
	for _, l := range d.Links {
		if min(l.U, l.V) < 0 || max(l.U, l.V) >= d.Nodes {
			return nil, invalid("link %d-%d names a node outside 0 to %d", l.U, l.V, d.Nodes-1)
		}
	}
	g := &Graph{data: withDefaults(d), cleaning: Cleaning{Weights: d.IgnoredWeights, ZeroWeights: d.ZeroWeights}}
	checked := make(chan error)
	go func() { checked <- g.data.checkNodes() }()
	g.connect(d.Links)
	if err := <-checked; err != nil {
		return nil, err
	}
	return g, nil
}

// connect builds the adjacency. An entry is 2*neighbour, plus 1 if it mirrors
// the given direction, so that one sort finds both repeats and one-way links.
func (g *Graph) connect(links []Link) {
	n := g.data.Nodes
	ends := make([]int, n+1)
	for _, l := range links {
		ends[l.U+1]++
		ends[l.V+1]++
	}
	for v := range n {
		ends[v+1] += ends[v]
	}
	entries := make([]int, 2*len(links))
	for _, l := range links {
		entries[ends[l.U]] = 2 * l.V
		ends[l.U]++
		entries[ends[l.V]] = 2*l.U + 1
		ends[l.V]++
	}
	g.offsets, g.neighbours = make([]int, n+1), entries[:0]
	start := 0
	for v := range n {
		row := entries[start:ends[v]]
		slices.Sort(row)
		previous := -2
		for _, entry := range row {
			u, given := entry/2, entry%2 == 0
			switch {
			case u == v && given:
				g.cleaning.SelfLoops++
			case entry == previous && given:
				g.cleaning.Repeats++
			case u != v && u != previous/2:
				g.neighbours = append(g.neighbours, u)
				if !given {
					g.cleaning.Mirrored++
				}
			}
			previous = entry
		}
		start, g.offsets[v+1] = ends[v], len(g.neighbours)
	}
}

// Name returns the data set's name.
func (g *Graph) Name() string { return g.data.Name }

// Cleaning says what New dropped or mirrored.
func (g *Graph) Cleaning() Cleaning { return g.cleaning }

// Notes say how the graph was read. A graph that was not read from a user's
// own data has none.
func (g *Graph) Notes() []string { return g.data.Notes }

// NumNodes returns the number of nodes. They are numbered from 0.
func (g *Graph) NumNodes() int { return g.data.Nodes }

// NumLinks returns the number of undirected links.
func (g *Graph) NumLinks() int { return len(g.neighbours) / 2 }

// Nodes returns a new list of all the nodes.
func (g *Graph) Nodes() []int {
	nodes := make([]int, g.NumNodes())
	for v := range nodes {
		nodes[v] = v
	}
	return nodes
}

// Neighbours returns v's neighbours in ascending order.
func (g *Graph) Neighbours(v int) []int {
	return g.neighbours[g.offsets[v]:g.offsets[v+1]:g.offsets[v+1]]
}

// Degree returns the number of v's neighbours.
func (g *Graph) Degree(v int) int { return g.offsets[v+1] - g.offsets[v] }

// Linked reports whether a link joins u and v.
func (g *Graph) Linked(u, v int) bool { return g.Rank(u, v) >= 0 }

// Rank returns v's place among u's neighbours, or -1.
func (g *Graph) Rank(u, v int) int {
	// A search without branches. Those of slices.BinarySearch are mispredicted half the time.
	around, first := g.Neighbours(u), 0
	for n := len(around); n > 1; n -= n / 2 {
		first += n / 2 & ((around[first+n/2-1] - v) >> 63)
	}
	if len(around) == 0 || around[first] != v {
		return -1
	}
	return first
}

// Links yields each link once, in ascending order.
func (g *Graph) Links() iter.Seq[Link] {
	return func(yield func(Link) bool) {
		for u := range g.NumNodes() {
			for _, v := range g.Neighbours(u) {
				if u < v && !yield(Link{u, v}) {
					return
				}
			}
		}
	}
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

// Data returns a description from which New builds an equal graph.
func (g *Graph) Data() Data {
	d := withDefaults(g.data)
	d.Links = slices.Collect(g.Links())
	return d
}
