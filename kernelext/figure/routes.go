package figure

import (
	"math"
	"slices"

	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// connect returns the links to add to those drawn, so that each has a shortest way to the node v.
//
// Where links are directed, that way starts at a link's target, and follows the messages. A link whose
// messages do not arrive within that many hops can still count in a degree, and is joined in any direction.
func connect(g *graphs.Graph, v int, drawn []graphs.Link, directed bool, hops int) []graphs.Link {
	r := &router{graph: g, node: v, directed: directed, drawn: map[graphs.Link]bool{}}
	for _, l := range drawn {
		if r.drawn[r.key(l)] = true; !g.Linked(l.U, l.V) {
			r.insertions = append(r.insertions, l)
		}
	}
	if directed {
		drawn = r.join(drawn, false, hops)
	}
	r.join(drawn, true, math.MaxInt)
	return r.added
}

type router struct {
	graph    *graphs.Graph
	node     int
	directed bool
	drawn    map[graphs.Link]bool
	// insertions are the drawn links that the graph lacks. A way may use them too.
	insertions []graphs.Link
	added      []graphs.Link
}

// step is the first on a shortest way from some node.
type step struct {
	along    graphs.Link
	to, hops int
}

func (r *router) key(l graphs.Link) graphs.Link {
	if r.directed {
		return l
	}
	return r.graph.Link(l.U, l.V)
}

// join searches outwards from the node, and returns the links that it has not met within that many hops.
func (r *router) join(links []graphs.Link, anyDirection bool, mostHops int) (left []graphs.Link) {
	steps, frontier := map[int]step{r.node: {}}, []int{r.node}
	for hops := 0; ; hops++ {
		links = slices.DeleteFunc(slices.Clone(links), func(l graphs.Link) bool {
			return r.follow(steps, l.V) || anyDirection && r.follow(steps, l.U)
		})
		if len(links) == 0 || len(frontier) == 0 || hops == mostHops {
			return links
		}
		frontier = r.widen(steps, frontier, anyDirection)
	}
}

// widen gives steps to the nodes one hop beyond the frontier, and returns them. It prefers links that are drawn anyway.
func (r *router) widen(steps map[int]step, frontier []int, anyDirection bool) (next []int) {
	for _, v := range frontier {
		offer := func(from int, along graphs.Link) {
			known, met := steps[from]
			if !met {
				next = append(next, from)
			}
			if hops := steps[v].hops + 1; !met || known.hops == hops && !r.drawn[r.key(known.along)] && r.drawn[r.key(along)] {
				steps[from] = step{along: along, to: v, hops: hops}
			}
		}
		for _, u := range r.graph.Neighbours(v) {
			offer(u, graphs.Link{U: u, V: v})
		}
		if anyDirection && r.graph.Directed() {
			for _, u := range r.graph.Out(v) {
				offer(u, graphs.Link{U: v, V: u})
			}
		}
		for _, l := range r.insertions {
			if l.V == v || l.U == v && anyDirection {
				offer(l.U+l.V-v, l)
			}
		}
	}
	return next
}

// follow adds the way from a node, and reports whether one is known.
func (r *router) follow(steps map[int]step, from int) bool {
	s, known := steps[from]
	for ; s.hops > 0; s = steps[s.to] {
		if !r.drawn[r.key(s.along)] {
			r.added, r.drawn[r.key(s.along)] = append(r.added, s.along), true
		}
	}
	return known
}
