package attack

import (
	"slices"

	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

func pick[T any](a *annealing, list []T) T { return list[a.random.IntN(len(list))] }

func (a *annealing) chance(p float64) bool { return a.random.Float64() < p }

// drawPair fills in the open ends of a pair, so that its flip may harm the victim.
func (a *annealing) drawPair(open graphs.Link, victim int) graphs.Link {
	if a.chance(0.03) { // whatever the limits, this can reach any pair that they allow
		return a.space.pair(a.random.IntN(a.space.count))
	}
	sender, receiver := open.U, open.V
	if !a.graph.Directed() && sender != anyNode { // either end receives
		sender, receiver = anyNode, sender
	}
	allowance, free := a.flips.allowance, receiver == anyNode
	if free {
		receiver = victim
	}
	if allowance.only == Delete || allowance.only != Insert && a.chance(0.1) {
		e := a.edgeNear(receiver)
		return a.graph.Link(e.Source, e.Target)
	}
	if free && a.chance(0.15) {
		receiver = a.edgeNear(victim).Source
	}
	if sender == anyNode {
		sender = a.sender()
	}
	if !allowance.controlled[sender] && !allowance.controlled[receiver] {
		sender = pick(a, a.Limits.Controlled)
	}
	return a.graph.Link(sender, receiver)
}

// victim draws a target that is still right, and favours those close to breaking.
func (a *annealing) victim() int {
	if len(a.right) == 0 {
		return pick(a, a.Targets)
	}
	u, v := pick(a, a.right), pick(a, a.right)
	if a.worth[u] > a.worth[v] {
		return u
	}
	return v
}

// sender draws the node whose messages a new link brings to a victim.
func (a *annealing) sender() int {
	switch draw := a.random.Float64(); {
	case a.graph.Directed():
		// A sender is not harmed, and seldom weakened, so a good one can serve many victims.
		if draw < 0.5 && len(a.flips.pairs) > 0 {
			return pick(a, a.flips.pairs).U
		}
	case draw < 0.65 && len(a.right) < 16: // a few victims have few classes to offer
	case draw < 0.55: // one link can break both its ends
		return a.victim()
	case draw < 0.65:
		return a.edgeNear(a.victim()).Source
	case draw < 0.85 && len(a.flips.pairs) > 0: // an end that has served before
		l := pick(a, a.flips.pairs)
		return pick(a, []int{l.U, l.V})
	}
	return a.random.IntN(a.graph.NumNodes())
}

// edgeNear draws an edge whose message reaches v. It is a self-loop if there is none.
func (a *annealing) edgeNear(v int) graphs.Edge {
	if mask := a.masks[v]; len(mask.edges) > 0 {
		i, _ := slices.BinarySearch(mask.sums, a.random.Float32()*mask.sums[len(mask.sums)-1])
		return mask.edges[i].InGraph()
	}
	e := a.edgeInto(v)
	if a.chance(0.2) {
		return a.edgeInto(e.Source)
	}
	return e
}

func (a *annealing) edgeInto(v int) graphs.Edge {
	if sources := a.graph.Neighbours(v); len(sources) > 0 {
		return graphs.Edge{Source: pick(a, sources), Target: v}
	}
	return graphs.Edge{Source: v, Target: v}
}
