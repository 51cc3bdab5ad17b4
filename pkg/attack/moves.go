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

// sketch is a move whose new pair may still be open.
type sketch struct {
	removed, added []graphs.Link
	open           bool
	end            int // of the open pair, or anyNode
}

const anyNode = -1

func (a *annealing) sketch() sketch {
	flips := a.flips.pairs
	if len(flips) == 0 {
		return sketch{open: true, end: anyNode}
	}
	old, other := flips[a.random.IntN(len(flips))], flips[a.random.IntN(len(flips))]
	kept, dropped := old.U, old.V
	if a.random.IntN(2) == 0 {
		kept, dropped = dropped, kept
	}
	const remove, repoint, swap, replace = 0.1, 0.35, 0.15, 0.05 // the rest add a flip
	switch draw := a.random.Float64(); {
	case draw < remove:
		return sketch{removed: []graphs.Link{old}}
	case draw < remove+repoint:
		return sketch{removed: []graphs.Link{old}, open: true, end: kept}
	case draw < remove+repoint+swap && old != other:
		return sketch{removed: []graphs.Link{old, other}, added: []graphs.Link{{U: kept, V: other.V}, {U: dropped, V: other.U}}}
	case draw < remove+repoint+swap+replace:
		return sketch{removed: []graphs.Link{old}, open: true, end: anyNode}
	}
	return sketch{open: true, end: anyNode}
}

// propose draws n moves, and returns those that are allowed.
func (a *annealing) propose(ctx context.Context, n int) (moves []move, _ error) {
	sketches, ends := make([]sketch, n), []int{}
	for i := range sketches {
		if sketches[i] = a.sketch(); sketches[i].open {
			ends = append(ends, sketches[i].end)
		}
	}
	pairs, err := a.steer(ctx, ends)
	if err != nil {
		return nil, err
	}
	for _, s := range sketches {
		if s.open {
			s.added, pairs = pairs[:1], pairs[1:]
		}
		if m, allowed := a.flips.move(s.removed, s.added); allowed {
			moves = append(moves, m)
		}
	}
	return moves, nil
}
