package graphs

import (
	"iter"
	"slices"
)

// Edge carries messages from Source to Target.
type Edge struct {
	Source, Target int
	// Copy tells repeated edges apart. It counts those with the same ends that were
	// listed earlier, so it is 0 in a graph without repeats.
	Copy int
}

// Absent is the id of an edge that the graph lacks. Its weight and attributes
// are those that the edge gets if it is inserted.
const Absent = -1

// NumEdges returns the number of edges. Their ids count from 0, in the order of
// their targets, and then of their sources.
func (g *Graph) NumEdges() int { return len(g.sources.nodes) }

// NumSelfLoops returns the number of edges from a node to itself.
func (g *Graph) NumSelfLoops() int { return g.selfLoops }

// NumRepeats returns the number of edges between different nodes whose Copy is not 0.
func (g *Graph) NumRepeats() int {
	if g.Directed() {
		return g.NumEdges() - g.selfLoops - g.links
	}
	return g.NumEdges() - g.selfLoops - 2*g.links
}

// HasRepeats reports whether two edges between different nodes have the same ends.
func (g *Graph) HasRepeats() bool { return g.NumRepeats() > 0 }

// Neighbours returns the source of each edge into v, in ascending order. Where
// the reading keeps repeats and self-loops, a node can come twice, or be v.
func (g *Graph) Neighbours(v int) []int { return g.sources.of(v) }

// In returns Neighbours(v), and the id of the first edge into v. The others follow it.
func (g *Graph) In(v int) (sources []int, firstEdge int) {
	return g.sources.of(v), g.sources.offsets[v]
}

// Out returns the target of each edge out of v, in ascending order.
func (g *Graph) Out(v int) []int {
	if g.targets == nil {
		return g.sources.of(v)
	}
	return g.targets().of(v)
}

// Degree returns the number of edges into v.
func (g *Graph) Degree(v int) int { return g.sources.offsets[v+1] - g.sources.offsets[v] }

// Rank returns the first place of source among target's neighbours, or -1.
func (g *Graph) Rank(target, source int) int {
	// A search without branches. Those of slices.BinarySearch are mispredicted half the time.
	around, first := g.Neighbours(target), 0
	for n := len(around); n > 1; n -= n / 2 {
		first += n / 2 & ((around[first+n/2-1] - source) >> 63)
	}
	if len(around) == 0 || around[first] != source {
		return -1
	}
	return first
}

// EdgeID returns e's id, or Absent.
func (g *Graph) EdgeID(e Edge) int {
	sources, firstEdge := g.In(e.Target)
	first := g.Rank(e.Target, e.Source)
	if rank := first + e.Copy; first >= 0 && e.Copy >= 0 && rank < len(sources) && sources[rank] == e.Source {
		return firstEdge + rank
	}
	return Absent
}

// EdgesInto yields each edge into v, with its place among v's neighbours.
func (g *Graph) EdgesInto(v int) iter.Seq2[int, Edge] { return EdgesFrom(g.Neighbours(v), v) }

// EdgesFrom yields the edge into target from each of some sources, which must
// ascend, with the source's place among them.
func EdgesFrom(sources []int, target int) iter.Seq2[int, Edge] {
	return func(yield func(int, Edge) bool) {
		e := Edge{Source: -1, Target: target}
		for rank, u := range sources {
			if e.Copy++; u != e.Source {
				e.Source, e.Copy = u, 0
			}
			if !yield(rank, e) {
				return
			}
		}
	}
}

// Edges returns a new list of all the edges, in the order of their ids.
func (g *Graph) Edges() []Edge {
	edges := make([]Edge, 0, g.NumEdges())
	for v := range g.NumNodes() {
		for _, e := range g.EdgesInto(v) {
			edges = append(edges, e)
		}
	}
	return edges
}

// Listed returns the place in Data.Links of the entry that an edge was made
// from. The graph's reading must not be the one that cleans, which merges entries.
func (g *Graph) Listed(id int) int { return int(g.entry[id]) }

// IsSelfLoop reports whether the edge with that id joins a node to itself.
func (g *Graph) IsSelfLoop(id int) bool {
	if g.selfLoops == 0 || id == Absent {
		return false
	}
	p := g.list.ends[g.entry[id]]
	return p.source == p.target
}

// Weight returns the weight of the edge with that id, which is 1 unless the
// reading is Weighted. An Absent edge has the median of the weights that are not 0.
func (g *Graph) Weight(id int) float32 {
	switch {
	case !g.Reading().Weighted:
		return 1
	case id == Absent:
		return g.list.inserted().weight
	}
	return g.list.weights[g.entry[id]]
}

// NumAttributes returns the number of attributes of an edge, which is 0 unless
// the reading is Attributed.
func (g *Graph) NumAttributes() int {
	if !g.Reading().Attributed {
		return 0
	}
	return len(g.list.attributes)
}

// AttributeNames returns the names of the edges' attributes, or nil.
func (g *Graph) AttributeNames() []string { return g.Columns().Attributes }

// AppendAttributes appends to row the attributes of the edge with that id. An
// Absent edge has those of the listed edge that is nearest to their medians.
func (g *Graph) AppendAttributes(row []float32, id int) []float32 {
	switch {
	case !g.Reading().Attributed:
		return row
	case id == Absent:
		return append(row, g.list.inserted().attributes...)
	}
	row = slices.Grow(row, len(g.list.attributes))
	for _, column := range g.list.attributes {
		row = append(row, column[g.entry[id]])
	}
	return row
}
