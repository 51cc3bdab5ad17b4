package engine

import (
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Count is a number for each node that follows from all its edges. A layout that
// holds only a part of the graph cannot sum one up, so it is counted on the host.
type Count struct {
	Of Edges
	// Weighted sums the edges' weights, in place of counting them.
	Weighted bool
}

// Edges selects some of the edges at a node.
type Edges int

// The selections. No flip changes the last two.
const (
	Incoming Edges = iota // from other nodes
	Outgoing              // to other nodes
	SelfLoops
	LastSelfLoop // in the order of the list, which is the one that PyG's GCNConv keeps
)

// Adjacency is a graph's edges as they are, or as a graphs.Draft has edited them.
type Adjacency interface {
	Neighbours(v int) []int
	Out(v int) []int
}

// At returns the count for node v. The edges' weights are g's.
func (c Count) At(g *graphs.Graph, edges Adjacency, v int) (sum float32) {
	ends := edges.Neighbours(v)
	if c.Of == Outgoing {
		ends = edges.Out(v)
	}
	wantsLoops := c.Of >= SelfLoops
	if !c.Weighted && !wantsLoops && g.NumSelfLoops() == 0 {
		return float32(len(ends))
	}
	for _, e := range graphs.EdgesFrom(ends, v) {
		if (e.Source == v) != wantsLoops {
			continue
		}
		switch c.Of {
		case Outgoing:
			e.Source, e.Target = v, e.Source
		case LastSelfLoop:
			sum = 0
		}
		if c.Weighted {
			sum += g.Weight(g.EdgeID(e))
		} else {
			sum++
		}
	}
	return sum
}

// HostTally returns a Pass.Tally for rows that have the given nodes, which counts
// in the whole graph. Padding gets 1, which is safe to divide by.
func (b *Bound) HostTally(p *Pass, nodes []int) func(Count) *graph.Node {
	return func(c Count) *graph.Node {
		counts := slices.Repeat([]float32{1}, len(nodes))
		for row, v := range nodes {
			if v != ops.None {
				counts[row] = c.At(b.Graph, b.Graph, v)
			}
		}
		return p.Trace.Floats(counts, len(nodes), 1)
	}
}
