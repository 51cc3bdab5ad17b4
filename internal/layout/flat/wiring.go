package flat

import (
	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Level lists the rows that hold values after some number of hops. The rows come
// in groups that share nothing, such as one for each receptive field.
type Level struct {
	Nodes []int // each row's node
	Ends  []int // where each group's rows end
}

// OneGroup returns the level in which each of the nodes has a row.
func OneGroup(nodes []int) Level { return Level{nodes, []int{len(nodes)}} }

// Group returns the range of group i's rows.
func (l Level) Group(i int) (from, to int) {
	if i > 0 {
		from = l.Ends[i-1]
	}
	return from, l.Ends[i]
}

// NoEdge is the id of an added self-loop, or of padding.
const NoEdge = graphs.Absent - 1

// Wiring is one hop's edges on the host. Every target row has an added self-loop.
type Wiring struct {
	Graph *graphs.Graph
	Self  []int32 // for each target row, the source row of the same node

	// These have an entry for each edge.
	Source, Target []int32 // its rows
	Rank           []int32 // its place among the edges into its target; None for an added self-loop
	ID             []int32 // its id in Graph; nil if edges there carry nothing
}

// NewWiring returns a wiring without edges, which has room for that many.
func NewWiring(g *graphs.Graph, targetRows, edges int) *Wiring {
	list := func() []int32 { return make([]int32, 0, edges) }
	w := &Wiring{Graph: g, Self: make([]int32, targetRows), Source: list(), Target: list(), Rank: list()}
	if engine.KindOf(g).Columns() > 0 {
		w.ID = list()
	}
	return w
}

// Add lists an edge between two rows.
func (w *Wiring) Add(source, target, rank, id int) {
	w.Source, w.Target = append(w.Source, int32(source)), append(w.Target, int32(target))
	if w.Rank = append(w.Rank, int32(rank)); w.ID != nil {
		w.ID = append(w.ID, int32(id))
	}
}

// AddLoop lists a target row's added self-loop.
func (w *Wiring) AddLoop(target int) { w.Add(int(w.Self[target]), target, ops.None, NoEdge) }

// Sort puts the edges in the order in which they are summed fastest.
func (w *Wiring) Sort() {
	order := ops.FastOrder(w.Target, len(w.Self))
	for _, list := range []*[]int32{&w.Source, &w.Target, &w.Rank, &w.ID} {
		if *list != nil {
			*list = ops.Reordered(*list, order)
		}
	}
}

// ByTarget returns, for each target row, its added self-loop and then its edges by rank.
func (w *Wiring) ByTarget() [][]int32 {
	edgesOf := make([][]int32, len(w.Self))
	sizes, all := make([]int, len(w.Self)), make([]int32, len(w.Target))
	for _, v := range w.Target {
		sizes[v]++
	}
	for v, size := range sizes {
		edgesOf[v], all = all[:size:size], all[size:]
	}
	for e, v := range w.Target {
		edgesOf[v][w.Rank[e]+1] = int32(e)
	}
	return edgesOf
}

// Expand returns the level whose rows send messages to the given one, and the
// edges between them. Each group starts with its own nodes, in their order.
func Expand(g *graphs.Graph, targets Level) (sources Level, w *Wiring) {
	edges := len(targets.Nodes)
	for _, v := range targets.Nodes {
		edges += g.Degree(v)
	}
	w = NewWiring(g, len(targets.Nodes), edges)
	rows := newRowTable(g)
	for i := range targets.Ends {
		rows.first = len(rows.nodes)
		from, to := targets.Group(i)
		for row := from; row < to; row++ {
			w.Self[row] = int32(rows.of(targets.Nodes[row]))
		}
		for row := from; row < to; row++ {
			w.AddLoop(row)
			neighbours, firstEdge := g.In(targets.Nodes[row])
			for rank, u := range neighbours {
				w.Add(rows.of(u), row, rank, firstEdge+rank)
			}
		}
		sources.Ends = append(sources.Ends, len(rows.nodes))
	}
	sources.Nodes = rows.release()
	w.Sort()
	return sources, w
}

// Whole returns the wiring of some edges between g's nodes, which g need not have.
// A row is then a node, and an edge's rank is its place in edges.
func Whole(g *graphs.Graph, edges []graphs.Edge) *Wiring {
	w := NewWiring(g, g.NumNodes(), g.NumNodes()+len(edges))
	for v := range w.Self {
		w.Self[v] = int32(v)
		w.AddLoop(v)
	}
	for i, e := range edges {
		id := graphs.Absent
		if w.ID != nil {
			id = g.EdgeID(e)
		}
		w.Add(e.Source, e.Target, i, id)
	}
	w.Sort()
	return w
}
