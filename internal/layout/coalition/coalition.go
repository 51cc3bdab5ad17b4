// Package coalition runs a network on a few targets, each under many choices of which
// links are there. The links are really deleted, so degrees and attention follow them.
//
// The names are those of game theory. A target's game has some links as its players,
// and a coalition says which of them take part.
package coalition

import (
	"context"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/layout/trial"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Game is a target, and some distinct pairs of nodes to flip. Flipping deletes a pair that
// is linked, and inserts any other. A player whose two ends are equal does nothing.
type Game struct {
	Target  int
	Players []graphs.Link
}

// Coalition is one edit of the graph. It flips the Listed players or, if Alone, all the others.
// A number beyond a game's players is ignored, so that games of any size can share a list.
type Coalition struct {
	Listed []int32
	Alone  bool
}

// First returns the numbers of the first n players.
func First(n int) []int32 {
	players := make([]int32, n)
	for p := range players {
		players[p] = int32(p)
	}
	return players
}

// Runner has the room that one worker needs for its games. It is not safe for concurrent use.
type Runner struct {
	bound  *engine.Bound
	device *device.Device
	walker *graphs.Walker
	place  []int32 // of each node: 1 + its place in the list at hand, or 0
	trials *trial.Trials
}

// NewRunner takes time linear in the graph's nodes. Close it at the end.
func NewRunner(d *device.Device, b *engine.Bound) *Runner {
	return &Runner{bound: b, device: d, walker: b.Graph.Walker(), place: make([]int32, b.Graph.NumNodes())}
}

// Graph returns the graph that the games are played on.
func (r *Runner) Graph() *graphs.Graph { return r.bound.Graph }

// Close frees the device's memory.
func (r *Runner) Close() {
	if r.trials != nil {
		r.trials.Close()
	}
}

// Table is some games that are ready to be played.
type Table interface {
	// Logits returns the targets' logits as [games, coalitions, classes].
	Logits([]Coalition) ([]float32, error)
	// Piece returns how many coalitions make a call of Logits efficient.
	Piece() int
	Close()
}

// Each gives read the logits of each coalition, in a table of one game.
func Each(ctx context.Context, t Table, coalitions []Coalition, read func(i int, logits []float32)) error {
	for first := 0; first < len(coalitions); first += t.Piece() {
		if err := ctx.Err(); err != nil {
			return err
		}
		part := coalitions[first:min(first+t.Piece(), len(coalitions))]
		logits, err := t.Logits(part)
		if err != nil {
			return err
		}
		for i, classes := 0, len(logits)/len(part); i < len(part); i++ {
			read(first+i, logits[i*classes:][:classes])
		}
	}
	return nil
}

// Open prepares the games, for calls with about that many coalitions.
//
// The fast way compiles a program that is fitted to the games' fields. Where compiling is
// dear, where a player is inserted, or under a maximum of sparse features, each coalition
// is a trial instead.
func (r *Runner) Open(games []Game, coalitions int) (Table, error) {
	if r.bound.Hops == 0 {
		return nil, engine.ErrIgnoresMask
	}
	if r.device.FixedShapes() || r.bound.TakesSparseMax() || r.inserts(games) {
		if r.trials == nil {
			r.trials = trial.New(r.device, r.bound, nil)
		}
		return byTrials{r.trials, games, r.bound.Outputs}, nil
	}
	return r.compile(games, coalitions)
}

// Play is Open, and one call of Logits.
func (r *Runner) Play(games []Game, coalitions []Coalition) ([]float32, error) {
	table, err := r.Open(games, len(coalitions))
	if err != nil {
		return nil, err
	}
	defer table.Close()
	return table.Logits(coalitions)
}

func (r *Runner) inserts(games []Game) bool {
	for _, game := range games {
		for _, l := range game.Players {
			if l.U != l.V && !r.bound.Graph.Linked(l.U, l.V) {
				return true
			}
		}
	}
	return false
}
