package attack

import (
	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/layout/trial"
)

// shard scores its part of a round's moves in one call of the model.
type shard struct {
	trials    *trial.Trials
	valuation valuation
	edgeCost  int

	moves []move
	fresh []outcome // of the stale targets, under the flips as they are
	edges int       // that the last run scored

	outputs  []trial.Output
	outcomes []outcome
}

// outcome is a target's worth after a move.
type outcome struct {
	node  int32
	worth float32
}

const (
	// maxEdges bounds a shard's memory. The moves that do not fit are dropped.
	maxEdges = 1 << 20
	// A move's work is its edges, within these bounds. The lower stands for the
	// costs beside the model, and the upper leaves a graph with hubs enough moves.
	leastWork, mostWork = 200, 5000
)

// edgeCost says how many usual edges one of this network's is worth, in time and in
// memory. It is above 1 where long rows are computed for each edge, as in a maximum
// over raw features.
func edgeCost(b *engine.Bound) int {
	const usualWidth = 64
	if !b.EdgeRows {
		return 1
	}
	return max(b.Widest/usualWidth, 1)
}

// run sets fresh, and the targets of each move within that radius of its pairs.
func (s *shard) run(stale []int, radius, classes int) error {
	s.outputs = s.trials.Ask(stale)
	ends := make([]int, 0, len(s.moves))
	for i := 0; i < len(s.moves) && (i == 0 || s.trials.Edges()*s.edgeCost < maxEdges); i++ {
		s.outputs = s.trials.TryWithin(radius, s.moves[i].toggled(), s.outputs)
		ends = append(ends, len(s.outputs))
	}
	s.moves = s.moves[:len(ends)]
	s.edges = s.trials.Edges()
	logits, err := s.trials.Run()
	if err != nil {
		return err
	}
	s.outcomes = s.outcomes[:0]
	for _, o := range s.outputs {
		s.outcomes = append(s.outcomes, outcome{o.Node, s.valuation.of(int(o.Node), logits[int(o.Row)*classes:][:classes])})
	}
	first := len(stale)
	s.fresh = s.outcomes[:first]
	for i, end := range ends {
		s.moves[i].targets, first = s.outcomes[first:end], end
	}
	return nil
}
