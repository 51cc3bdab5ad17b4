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
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Steering says how Search picks the next flip to try. Every kind starts from a
// target that is still right, and from an edge near it. It then cuts that edge,
// or inserts a link from some other node to the target or to the edge's source.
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
		w, sum := weightedEdges{edges: mask.For()}, float32(0)
		for _, e := range w.edges {
			sum += e.Weight
			w.sums = append(w.sums, sum)
		}
		g.masks[mask.Node] = w
	}
	return g, nil
}

// steer returns the open pairs, with a node for each end that is anyNode.
func (a *annealing) steer(ctx context.Context, open []graphs.Link) (pairs []graphs.Link, _ error) {
	var counts []int
	for _, l := range open {
		count, v := 1, a.victim()
		if a.steering == ByGradients {
			count = []int{1, 8, 16, 32}[a.random.IntN(4)] // 1 keeps every pair within reach
		}
		for range count {
			pairs = append(pairs, a.drawPair(l, v))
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
	return pairs[:len(open)], nil
}

// slopesOf returns how flipping each pair would move the targets' margins.
func (a *annealing) slopesOf(ctx context.Context, pairs []graphs.Link) ([]float32, error) {
	const roundsToRefresh = 16
	g := a.graph
	if a.rounds%roundsToRefresh == 0 {
		if err := a.slopes.At(edgesAfter(g, a.flips.pairs), nil, CW.on(a.Scene)); err != nil {
			return nil, err
		}
	}
	slopes, err := alongFlips(ctx, a.slopes, g, pairs)
	for i := range slopes {
		if l := pairs[i]; l.U == l.V || a.flips.has(l) {
			slopes[i] = float32(math.Inf(-1))
		}
	}
	return slopes, err
}
