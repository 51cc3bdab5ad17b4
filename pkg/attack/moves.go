package attack

import (
	"context"

	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// move takes up to two pairs out of the flips, and puts up to two in.
type move struct {
	pairs    [4]graphs.Link // those removed, then those added
	out, all int

	tally             // its effect
	targets []outcome // that it affects
	appeal  float64   // its worth, plus noise that follows the temperature
}

func (m *move) toggled() []graphs.Link { return m.pairs[:m.all] }
func (m *move) removed() []graphs.Link { return m.pairs[:m.out] }
func (m *move) added() []graphs.Link   { return m.pairs[m.out:m.all] }

// sketch is a move whose new pair may still be open. Steering then fills in each
// of its ends that is anyNode.
type sketch struct {
	removed, added []graphs.Link
	open           *graphs.Link
}

const anyNode = -1

func (a *annealing) sketch() sketch {
	flips, anyPair := a.flips.pairs, &graphs.Link{U: anyNode, V: anyNode}
	if len(flips) == 0 {
		return sketch{open: anyPair}
	}
	old, other := pick(a, flips), pick(a, flips)
	turned, halfOpen := old, graphs.Link{U: old.U, V: anyNode}
	if a.random.IntN(2) == 0 {
		halfOpen = graphs.Link{U: anyNode, V: old.V}
		if !a.graph.Directed() { // then there are two ways to swap ends
			turned = graphs.Link{U: old.V, V: old.U}
		}
	}
	const remove, repoint, swap, replace = 0.1, 0.35, 0.15, 0.05 // the rest add a flip
	switch draw := a.random.Float64(); {
	case draw < remove:
		return sketch{removed: []graphs.Link{old}}
	case draw < remove+repoint:
		return sketch{removed: []graphs.Link{old}, open: &halfOpen}
	case draw < remove+repoint+swap && old != other:
		swapped := []graphs.Link{{U: turned.U, V: other.V}, {U: other.U, V: turned.V}}
		return sketch{removed: []graphs.Link{old, other}, added: swapped}
	case draw < remove+repoint+swap+replace:
		return sketch{removed: []graphs.Link{old}, open: anyPair}
	}
	return sketch{open: anyPair}
}

// propose draws n moves, and returns those that are allowed.
func (a *annealing) propose(ctx context.Context, n int) (moves []move, _ error) {
	sketches, open := make([]sketch, n), []graphs.Link{}
	for i := range sketches {
		if sketches[i] = a.sketch(); sketches[i].open != nil {
			open = append(open, *sketches[i].open)
		}
	}
	pairs, err := a.steer(ctx, open)
	if err != nil {
		return nil, err
	}
	for _, s := range sketches {
		if s.open != nil {
			s.added, pairs = pairs[:1], pairs[1:]
		}
		if m, allowed := a.flips.move(s.removed, s.added); allowed {
			moves = append(moves, m)
		}
	}
	return moves, nil
}
