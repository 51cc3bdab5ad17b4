package attack

import (
	"cmp"
	"context"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// fewSets is the most sets of flips that Search tries one by one. Annealing can
// miss a set that helps only as a whole.
const fewSets = 2048

// allSets returns a move to each allowed set of flips, unless there are too many.
func (a *annealing) allSets() (moves []move, few bool) {
	largest, sets := min(a.budget, a.space.count), 0
	for size := 1; size <= largest; size++ {
		if sets += combin.Binomial(a.space.count, size); sets > fewSets || size > len(move{}.pairs) {
			return nil, false
		}
	}
	for size := 1; size <= largest; size++ {
		for _, numbers := range combin.Combinations(a.space.count, size) {
			pairs := make([]graphs.Link, size)
			for i, number := range numbers {
				pairs[i] = a.space.pair(number)
			}
			if m, allowed := a.flips.move(nil, pairs); allowed {
				moves = append(moves, m)
			}
		}
	}
	return moves, true
}

// tryAll notes the best of the moves, and makes none.
func (a *annealing) tryAll(ctx context.Context, moves []move) error {
	for len(moves) > 0 {
		s := a.shards[0]
		s.moves = moves
		if err := cmp.Or(ctx.Err(), s.run(nil, false)); err != nil {
			return err
		}
		for i := range s.moves {
			a.sum(&s.moves[i])
			a.note(&s.moves[i])
		}
		moves = moves[len(s.moves):]
	}
	return nil
}
