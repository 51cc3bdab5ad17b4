package attack

import (
	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/layout/trial"
	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// shard scores its part of a round's moves in one call of the model.
type shard struct {
	trials        *trial.Trials
	valuation     valuation
	hops, classes int
	edgeCost      int
	wholeGraph    int // about the most edges that Trials lists for one pass over the graph

	moves []move
	fresh []outcome // of the stale targets, under the flips as they are
	edges int       // that the last run scored

	outputs  []trial.Output
	outcomes []outcome
}

func newShard(s Scene, v valuation, d *device.Device) *shard {
	b := engine.Of(s.Model)
	const loopAndPadding = 4
	return &shard{
		trials: trial.New(d, b, s.Targets), valuation: v,
		hops: b.Hops, classes: s.Model.Model().Classes(),
		edgeCost:   b.EdgeCost(),
		wholeGraph: b.Hops * (b.Graph.NumEdges() + loopAndPadding*b.Graph.NumNodes()),
	}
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

// run sets fresh, and each move's targets. When estimating, a move changes only its
// ends and the nodes that they send to.
func (s *shard) run(stale []int, estimating bool) error {
	s.outputs = s.trials.Ask(stale)
	ends, room := make([]int, 0, len(s.moves)), maxEdges/s.edgeCost
	radius := s.hops
	if estimating {
		// One pass over the whole graph is shared by all the moves, and must not crowd them out.
		radius, room = 1, room+s.wholeGraph
	}
	for i := 0; i < len(s.moves) && (i == 0 || s.trials.Edges() < room); i++ {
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
		row := logits[int(o.Row)*s.classes:][:s.classes]
		s.outcomes = append(s.outcomes, outcome{o.Node, s.valuation.of(int(o.Node), row)})
	}
	first := len(stale)
	s.fresh = s.outcomes[:first]
	for i, end := range ends {
		s.moves[i].targets, first = s.outcomes[first:end], end
	}
	return nil
}
