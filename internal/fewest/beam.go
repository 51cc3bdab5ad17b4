// Package fewest looks for the smallest set of links that gives one node some result: the
// flips that change its class, or a subgraph that keeps it. Counterfactual explanations and
// attacks on a single node share it.
//
// A beam finds a small set. Every smaller set is then tried, if that is affordable, which
// proves it minimal or replaces it.
package fewest

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/gnnprobe/gnnprobe/internal/layout/coalition"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Goal says what is wanted of a node.
type Goal struct {
	Target int
	// Gap says how far the target's logits are from the goal. Below 0, it is reached.
	Gap func(logits []float32) float32
	// Most is the size of the largest set wanted, or 0 for any.
	Most int
	// Effort multiplies the work that a proof may take. The default is 1.
	Effort float64
}

// Result is what a search found.
type Result struct {
	Found bool
	Links []graphs.Link
	// Logits are the target's under those links.
	Logits []float32
	// Proved says that no smaller set reaches the goal or, if none was found, that no set does.
	Proved bool
}

const (
	beamWidth = 8
	// proofWork is in units of coalition.Runner.Cost. It takes some 50 ms of a core.
	proofWork = 20e6
)

// set is some of a game's players, and what they lead to.
type set struct {
	players []int32
	logits  []float32
	gap     float32
}

func (s set) reached() bool { return s.gap < 0 }

func byGap(a, b set) int { return cmp.Compare(a.gap, b.gap) }

// search is one game in progress.
type search struct {
	Goal
	players []graphs.Link
	table   coalition.Table
	// alone says that a set is kept and the other players deleted. Otherwise it is flipped.
	alone bool
	// additions yields the players that may join a set. Its members among them are skipped.
	additions func(players []int32) iter.Seq[int32]
	// narrow, unless nil, may change additions once the beam has ranked the sets of a size.
	narrow func(ranked []set)
}

func (s *search) open(r *coalition.Runner) (err error) {
	const usualSets = 256
	s.table, err = r.Open([]coalition.Game{{Target: s.Target, Players: s.players}}, min(usualSets, 1<<min(len(s.players), 8)))
	return err
}

// score fills in the sets' logits and gaps.
func (s *search) score(ctx context.Context, sets []set) error {
	coalitions := make([]coalition.Coalition, len(sets))
	for i, one := range sets {
		coalitions[i] = coalition.Coalition{Listed: one.players, Alone: s.alone}
	}
	return coalition.Each(ctx, s.table, coalitions, func(i int, logits []float32) {
		sets[i].logits, sets[i].gap = logits, s.Gap(logits)
	})
}

// grow returns each set that has one more player than one of the given sets, once. It
// gives up, and returns false, when there are more than most.
func (s *search) grow(sets []set, most int) (grown []set, all bool) {
	seen := map[uint64]bool{}
	var room []int32
	for _, parent := range sets {
		var key uint64
		for _, p := range parent.players {
			key += scrambled(p)
		}
		for p := range s.additions(parent.players) {
			if slices.Contains(parent.players, p) || seen[key+scrambled(p)] {
				continue
			}
			if len(grown) == most {
				return nil, false
			}
			seen[key+scrambled(p)] = true
			room = append(append(room, parent.players...), p)
			grown = append(grown, set{players: slices.Clip(room[len(room)-len(parent.players)-1:])})
		}
	}
	return grown, true
}

// scrambled is SplitMix64's mixer. The sum over a set's players tells it from any other,
// but for a chance of one in 2^64.
func scrambled(player int32) uint64 {
	x := (uint64(player) + 1) * 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// beam grows the most promising of some scored sets by one player at a time. It ends at the
// goal, at a size of deepest, or after so many sizes without a gain, and returns the best set.
func (s *search) beam(ctx context.Context, sets []set, deepest, patience int) (best set, _ error) {
	for idle := 0; len(sets) > 0; {
		slices.SortStableFunc(sets, byGap)
		if idle++; best.logits == nil || sets[0].gap < best.gap {
			best, idle = sets[0], 0
		}
		if best.reached() || len(sets[0].players) >= deepest || idle >= patience {
			break
		}
		if s.narrow != nil {
			s.narrow(sets)
		}
		sets, _ = s.grow(sets[:min(len(sets), beamWidth)], -1)
		if err := s.score(ctx, sets); err != nil {
			return set{}, err
		}
	}
	return best, nil
}

// exhaust tries every set of up to that size, the smaller first, until one reaches the goal.
// It is complete unless the sets of some size were too many for the work allowed.
func (s *search) exhaust(ctx context.Context, r *coalition.Runner, largest int) (best set, complete bool, _ error) {
	affordable, sets := s.affordableSets(r), []set{{}}
	for range largest {
		if sets, complete = s.grow(sets, affordable); !complete || len(sets) == 0 {
			return set{}, complete, nil
		}
		if s.table == nil {
			if err := s.open(r); err != nil {
				return set{}, false, err
			}
		}
		if err := s.score(ctx, sets); err != nil {
			return set{}, false, err
		}
		if best = slices.MinFunc(sets, byGap); best.reached() {
			return best, true, nil
		}
		affordable -= len(sets)
	}
	return set{}, true, nil
}

func (s *search) affordableSets(r *coalition.Runner) int {
	const bookkeeping, mostInMemory = 100, 1 << 22
	return int(min(cmp.Or(s.Effort, 1)*proofWork/float64(r.Cost(s.Target, len(s.players))+bookkeeping), mostInMemory))
}

func (s *search) close() {
	if s.table != nil {
		s.table.Close()
	}
}

// largest returns the size of the largest set that is wanted.
func (s *search) largest() int { return min(cmp.Or(s.Most, len(s.players)), len(s.players)) }

func (s *search) links(players []int32) (links []graphs.Link) {
	for _, p := range players {
		links = append(links, s.players[p])
	}
	return links
}

func (s *search) result(found set, proved bool) Result {
	if !found.reached() {
		return Result{Proved: proved}
	}
	return Result{Found: true, Links: s.links(found.players), Logits: slices.Clone(found.logits), Proved: proved}
}
