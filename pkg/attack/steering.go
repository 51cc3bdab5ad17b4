package attack

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/layout/slope"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Steering says how Search picks the next flip to try. Every kind starts from a
// target that is still right, and from an edge near it. It then cuts that edge,
// or links the target or the edge's source to some other node.
type Steering string

// The kinds of steering.
const (
	// Unsteered takes the edge from a short random walk.
	Unsteered Steering = "none"
	// ByMasks draws the edge by its weight in the target's mask, from the threat.
	ByMasks Steering = "masks"
	// ByGradients tries the steepest of several unsteered flips.
	ByGradients Steering = "gradients"
)

// weightedEdges is a mask with the running sum of its weights.
type weightedEdges struct {
	edges []explain.Edge
	sums  []float32
}

// guide is what a kind of steering goes by.
type guide struct {
	steering Steering
	masks    map[int]weightedEdges
	slopes   *slope.Slopes
}

func newGuide(s Scene, steering Steering, job device.Job) (guide, error) {
	g := guide{steering: steering, slopes: slope.New(engine.Of(s.Model), job)}
	switch {
	case steering == Unsteered || steering == ByGradients:
		return g, nil
	case steering != ByMasks:
		return g, fmt.Errorf("attack: unknown steering %q: use %s, %s or %s", steering, ByGradients, ByMasks, Unsteered)
	case s.Masks == nil:
		return g, errors.New("attack: steering by masks needs an explainer's masks for the targets")
	}
	if err := s.Model.Graph().CheckNodes(s.Masks.Important()); err != nil {
		return g, fmt.Errorf("attack: the masks belong to another graph: %w", err)
	}
	g.masks = map[int]weightedEdges{}
	for _, mask := range s.Masks.Nodes {
		w, sum := weightedEdges{edges: mask.Edges}, float32(0)
		for _, e := range mask.Edges {
			sum += e.Weight
			w.sums = append(w.sums, sum)
		}
		g.masks[mask.Node] = w
	}
	return g, nil
}

// steer returns a pair for each of the ends, which may be anyNode.
func (a *annealing) steer(ctx context.Context, ends []int) (pairs []graphs.Link, _ error) {
	var counts []int
	for _, end := range ends {
		count, v := 1, a.victim()
		if a.steering == ByGradients {
			count = []int{1, 8, 16, 32}[a.random.IntN(4)] // 1 keeps every pair within reach
		}
		for range count {
			pairs = append(pairs, a.drawPair(end, v))
		}
		counts = append(counts, count)
	}
	if a.steering != ByGradients {
		return pairs, nil
	}
	slopes, err := a.slopesOf(ctx, pairs)
	if err != nil {
		return nil, err
	}
	first := 0
	for i, count := range counts {
		rivals := slopes[first:][:count]
		pairs[i], first = pairs[first+max(slices.Index(rivals, slices.Max(rivals)), 0)], first+count
	}
	return pairs[:len(ends)], nil
}

// slopesOf returns how flipping each pair would move the targets' margins.
func (a *annealing) slopesOf(ctx context.Context, pairs []graphs.Link) ([]float32, error) {
	const roundsToRefresh = 16
	g := a.Model.Graph()
	if a.rounds%roundsToRefresh == 0 {
		if err := a.slopes.At(edgesAfter(g, a.flips.pairs), nil, CW.on(a.Scene)); err != nil {
			return nil, err
		}
	}
	slopes, err := a.slopes.Of(ctx, pairs)
	for i := range slopes {
		switch l := pairs[i]; {
		case l.U == l.V || a.flips.has(l):
			slopes[i] = float32(math.Inf(-1))
		case g.Linked(l.U, l.V):
			slopes[i] = -slopes[i]
		}
	}
	return slopes, err
}

func pick[T any](a *annealing, list []T) T { return list[a.random.IntN(len(list))] }

func (a *annealing) chance(p float64) bool { return a.random.Float64() < p }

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

// edgeNear draws an edge whose message reaches v. It is a self-loop if there is none.
func (a *annealing) edgeNear(v int) gnn.Edge {
	if mask := a.masks[v]; len(mask.edges) > 0 {
		i, _ := slices.BinarySearch(mask.sums, a.random.Float32()*mask.sums[len(mask.sums)-1])
		return gnn.Edge{Source: int(mask.edges[i].Source), Target: int(mask.edges[i].Target)}
	}
	e := a.edgeInto(v)
	if a.chance(0.2) {
		return a.edgeInto(e.Source)
	}
	return e
}

func (a *annealing) edgeInto(v int) gnn.Edge {
	if around := a.Model.Graph().Neighbours(v); len(around) > 0 {
		return gnn.Edge{Source: pick(a, around), Target: v}
	}
	return gnn.Edge{Source: v, Target: v}
}

// drawPair draws a pair at end, or if that is anyNode, near the victim.
func (a *annealing) drawPair(end, victim int) graphs.Link {
	allowance, from := a.flips.allowance, end
	if a.chance(0.03) { // whatever the limits, this can reach any pair that they allow
		return a.space.pair(a.random.IntN(a.space.count))
	}
	if end == anyNode {
		from = victim
	}
	if allowance.only == Delete || allowance.only != Insert && a.chance(0.1) {
		e := a.edgeNear(from)
		return graphs.Link{U: e.Source, V: e.Target}.Ordered()
	}
	if end == anyNode && a.chance(0.15) {
		from = a.edgeNear(victim).Source
	}
	to := a.partner()
	if !allowance.controlled[from] && !allowance.controlled[to] {
		to = pick(a, a.Limits.Controlled)
	}
	return graphs.Link{U: from, V: to}.Ordered()
}

// partner draws the far end of a new link: mostly a second victim, since one
// link can break both, or an end that has served before.
func (a *annealing) partner() int {
	switch draw := a.random.Float64(); {
	case draw < 0.65 && len(a.right) < 16: // a few victims have few classes to offer
	case draw < 0.55:
		return a.victim()
	case draw < 0.65:
		return a.edgeNear(a.victim()).Source
	case draw < 0.85 && len(a.flips.pairs) > 0:
		l := pick(a, a.flips.pairs)
		return pick(a, []int{l.U, l.V})
	}
	return a.random.IntN(len(a.worth))
}
