package fewest

import (
	"context"
	"iter"
	"slices"

	"github.com/gnnprobe/gnnprobe/internal/layout/coalition"
)

// Subgraph looks for the fewest links, connected to the target, that reach the goal when every
// other link of the graph is deleted. Each link of the result touches the target or an earlier one.
func Subgraph(ctx context.Context, r *coalition.Runner, goal Goal) (Result, error) {
	s := &search{Goal: goal, players: r.Influencing(goal.Target), alone: true}
	at := map[int][]int32{}
	for p, l := range s.players {
		at[l.U], at[l.V] = append(at[l.U], int32(p)), append(at[l.V], int32(p))
	}
	s.additions = func(players []int32) iter.Seq[int32] {
		nodes := []int{goal.Target}
		for _, l := range s.links(players) {
			nodes = append(nodes, l.U, l.V)
		}
		slices.Sort(nodes)
		var touching []int32
		for _, v := range slices.Compact(nodes) {
			touching = append(touching, at[v]...)
		}
		return slices.Values(touching)
	}
	if err := s.open(r); err != nil {
		return Result{}, err
	}
	defer s.close()

	start, largest := []set{{}}, s.largest()
	if err := s.score(ctx, start); err != nil {
		return Result{}, err
	}
	found, err := s.beam(ctx, start, largest, largest)
	if err != nil {
		return Result{}, err
	}
	if found.reached() {
		// The beam has tried the empty set and every single link.
		if largest = len(found.players) - 1; largest <= 1 {
			return s.result(found, true), nil
		}
	}
	smaller, complete, err := s.exhaust(ctx, r, largest)
	if smaller.reached() {
		found = smaller
	}
	return s.result(found, complete), err
}
