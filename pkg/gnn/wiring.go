package gnn

import (
	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Edge carries messages from its Source to its Target.
type Edge = graphs.Edge

// BothWays returns the edges of the links: link i gives edges 2i and 2i+1.
func BothWays(links []graphs.Link) []Edge {
	edges := make([]Edge, 0, 2*len(links))
	for _, l := range links {
		edges = append(edges, Edge{Source: l.U, Target: l.V}, Edge{Source: l.V, Target: l.U})
	}
	return edges
}

// level lists the rows that hold values after some number of hops. The rows
// come in groups that share nothing, one for each receptive field.
type level struct {
	nodes []int // each row's node
	ends  []int // where each group's rows end
}

func oneGroup(nodes []int) level { return level{nodes, []int{len(nodes)}} }

// group returns the range of group i's rows.
func (l level) group(i int) (from, to int) {
	if i > 0 {
		from = l.ends[i-1]
	}
	return from, l.ends[i]
}

// wiring is one hop's edges on the host. Every target row has a self-loop.
type wiring struct {
	self   []int32 // for each target row, the source row of the same node
	source []int32 // for each edge, its source row
	target []int32 // for each edge, its target row
	rank   []int32 // for each edge, its place among the target's links; None for a loop
}

func newWiring(targetRows, room int) *wiring {
	return &wiring{make([]int32, targetRows), make([]int32, 0, room), make([]int32, 0, room), make([]int32, 0, room)}
}

func (w *wiring) add(source, target, rank int) {
	w.source, w.target, w.rank = append(w.source, int32(source)), append(w.target, int32(target)), append(w.rank, int32(rank))
}

// sort puts the edges in the order in which they are summed fastest.
func (w *wiring) sort() {
	order := ops.FastOrder(w.target, len(w.self))
	w.source, w.target, w.rank = ops.Reordered(w.source, order), ops.Reordered(w.target, order), ops.Reordered(w.rank, order)
}

// byTarget returns, for each target row, its self-loop and then its links by rank.
func (w *wiring) byTarget() [][]int32 {
	edgesOf := make([][]int32, len(w.self))
	sizes, all := make([]int, len(w.self)), make([]int32, len(w.target))
	for _, v := range w.target {
		sizes[v]++
	}
	for v, size := range sizes {
		edgesOf[v], all = all[:size:size], all[size:]
	}
	for e, v := range w.target {
		edgesOf[v][w.rank[e]+1] = int32(e)
	}
	return edgesOf
}

// expand returns the level whose rows send messages to the given one, and the
// edges between them. Each group starts with its own nodes, in their order.
func expand(g *graphs.Graph, targets level) (sources level, w *wiring) {
	edges := len(targets.nodes)
	for _, v := range targets.nodes {
		edges += g.Degree(v)
	}
	w = newWiring(len(targets.nodes), edges)
	rows := newRowTable(g)
	for i := range targets.ends {
		rows.first = len(rows.nodes)
		from, to := targets.group(i)
		for row := from; row < to; row++ {
			w.self[row] = int32(rows.of(targets.nodes[row]))
		}
		for row := from; row < to; row++ {
			w.add(int(w.self[row]), row, ops.None)
			for rank, u := range g.Neighbours(targets.nodes[row]) {
				w.add(rows.of(u), row, rank)
			}
		}
		sources.ends = append(sources.ends, len(rows.nodes))
	}
	sources.nodes = rows.release()
	w.sort()
	return sources, w
}

// wire returns the wiring of a whole graph, where a row is a node and an edge's
// rank is its place in edges.
func wire(nodes int, edges []Edge) *wiring {
	w := newWiring(nodes, nodes+len(edges))
	for v := range nodes {
		w.self[v] = int32(v)
		w.add(v, v, ops.None)
	}
	for i, e := range edges {
		w.add(e.Source, e.Target, i)
	}
	w.sort()
	return w
}
