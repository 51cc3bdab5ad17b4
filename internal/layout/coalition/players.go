package coalition

import (
	"cmp"
	"slices"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Near returns the links whose messages reach v within that many hops, the nearest first.
// An undirected link leads from its farther end to its nearer one. Under a network that counts
// a node's outgoing edges, the links that lead out of the field's nodes are included.
func (r *Runner) Near(v, hops int) (links []graphs.Link) {
	return r.linksAt(r.walker.Within(v, hops-1))
}

func (r *Runner) linksAt(ends []int) (links []graphs.Link) {
	g := r.bound.Graph
	outgoing := g.Directed() && r.bound.CountsOutgoing()
	defer r.number(ends)()
	for _, end := range ends {
		for _, u := range g.Neighbours(end) {
			// An undirected link between two of the ends is listed at the first.
			if u != end && (g.Directed() || r.place[u] == 0 || r.place[u] > r.place[end]) {
				links = append(links, graphs.Link{U: u, V: end})
			}
		}
		if !outgoing {
			continue
		}
		for _, u := range g.Out(end) {
			if r.place[u] == 0 {
				links = append(links, graphs.Link{U: end, V: u})
			}
		}
	}
	return slices.Compact(links) // repeated edges are one link
}

// number notes the nodes' places, until forget is called.
func (r *Runner) number(nodes []int) (forget func()) {
	for place, v := range nodes {
		r.place[v] = int32(place + 1)
	}
	return func() {
		for _, v := range nodes {
			r.place[v] = 0
		}
	}
}

// Orient turns each undirected link of Near(v, hops) as Near has it.
func (r *Runner) Orient(v, hops int, links []graphs.Link) {
	if r.bound.Graph.Directed() {
		return
	}
	defer r.number(r.walker.Within(v, hops-1))()
	for i, l := range links {
		if from, to := r.place[l.U], r.place[l.V]; to == 0 || from != 0 && from < to {
			links[i] = graphs.Link{U: l.V, V: l.U}
		}
	}
}

// NearAny returns the links that are Near any of the targets, each once. Those at one hub are together.
func NearAny(b *engine.Bound, targets []int, hops int) []graphs.Link {
	g, ends := b.Graph, slices.Clone(targets)
	r := NewRunner(nil, b)
	r.number(ends)
	for done := 0; hops > 1; hops-- {
		frontier := ends[done:]
		done = len(ends)
		for _, v := range frontier {
			for _, u := range g.Neighbours(v) {
				if r.place[u] == 0 {
					ends, r.place[u] = append(ends, u), 1
				}
			}
		}
	}
	slices.SortFunc(ends, func(u, v int) int { return cmp.Or(g.Degree(v)-g.Degree(u), u-v) })
	return r.linksAt(ends)
}

// Field returns the links whose messages reach v at all.
func (r *Runner) Field(v int) []graphs.Link { return r.Near(v, r.bound.Hops) }

// Influencing returns every link whose deletion can change v's logits. Where a network sends
// degrees along edges, as GCN does, those reach one hop beyond the field.
func (r *Runner) Influencing(v int) []graphs.Link {
	if r.bound.SendsCounts {
		return r.Near(v, r.bound.Hops+1)
	}
	return r.Field(v)
}

// Cost estimates the work of one coalition in a game of v, in edges of a narrow network.
func (r *Runner) Cost(v, players int) int {
	const rowsInEdge = 4 // the numbers of a row that cost as much as an edge of the first hop
	g, cost := r.bound.Graph, players
	for hop := range r.bound.Hops {
		perEdge := max(r.bound.Widest/rowsInEdge, 1)
		if hop == r.bound.Hops-1 && r.bound.Additive {
			perEdge = 1
		}
		for _, end := range r.walker.Within(v, hop) {
			cost += (g.Degree(end)+1)*perEdge + r.bound.Widest/rowsInEdge
		}
	}
	return cost
}

// Bytes estimates the memory for playing that many coalitions in a game of v.
func (r *Runner) Bytes(v, coalitions int) int {
	const bytesInCost = 32
	cost := r.Cost(v, 0)
	return bytesInCost * cost * max(min(coalitions, fewestInRun, mostCost/cost), 2)
}
