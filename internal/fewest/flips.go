package fewest

import (
	"context"
	"iter"
	"slices"

	"github.com/gnnprobe/gnnprobe/internal/layout/coalition"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Flips looks for the fewest flips that reach a goal which the unedited graph misses.
type Flips struct {
	Goal
	// Senders, unless nil, allows insertions. Those from these nodes to the target are tried,
	// and on a very small graph all.
	Senders []int
	// Allows, unless nil, says whether some flips may be made together. It must then allow
	// any part of them.
	Allows func([]graphs.Link) bool
}

// Find returns the smallest set found, with the strongest single flips first.
func (f Flips) Find(ctx context.Context, r *coalition.Runner) (Result, error) {
	found, err := f.among(ctx, r, r.Field(f.Target))
	if err != nil {
		return Result{}, err
	}
	players, everyFlip := r.Influencing(f.Target), true
	if f.Senders != nil && len(found.Links) != 1 {
		var insertions []graphs.Link
		insertions, everyFlip = f.insertions(r.Graph())
		players = append(players, insertions...)
		smaller := f
		if found.Found {
			smaller.Most = len(found.Links) - 1
		}
		mixed, err := smaller.among(ctx, r, append(r.Field(f.Target), insertions...))
		if err != nil {
			return Result{}, err
		}
		if mixed.Found {
			found = mixed
		}
	}
	found, err = f.prove(ctx, r, players, found)
	found.Proved = found.Proved && everyFlip || len(found.Links) == 1
	return found, err
}

// insertions returns the pairs to try, and whether those are all that the graph lacks.
func (f Flips) insertions(g *graphs.Graph) (pairs []graphs.Link, all bool) {
	const fewNodes = 32
	add := func(u, v int) {
		if u != v && !g.Linked(u, v) {
			pairs = append(pairs, graphs.Link{U: u, V: v})
		}
	}
	if g.NumNodes() > fewNodes {
		for _, u := range f.Senders {
			add(u, f.Target)
		}
		return pairs, false
	}
	for u := range g.NumNodes() {
		for v := range g.NumNodes() {
			if g.Directed() || v == f.Target || u < v && u != f.Target {
				add(u, v)
			}
		}
	}
	return pairs, true
}

// newSearch leaves out the players that are not allowed at all.
func (f Flips) newSearch(players []graphs.Link) *search {
	if f.Allows != nil {
		players = slices.DeleteFunc(players, func(l graphs.Link) bool { return !f.Allows([]graphs.Link{l}) })
	}
	s := &search{Goal: f.Goal, players: players}
	everyone := coalition.First(len(players))
	s.additions = func(players []int32) iter.Seq[int32] { return f.allowed(s, players, everyone) }
	return s
}

// allowed yields the candidates that may be flipped together with the players.
func (f Flips) allowed(s *search, players, candidates []int32) iter.Seq[int32] {
	if f.Allows == nil {
		return slices.Values(candidates)
	}
	links := s.links(players)
	return slices.Values(slices.DeleteFunc(slices.Clone(candidates), func(p int32) bool {
		return !f.Allows(append(links, s.players[p]))
	}))
}

// among flips each player alone, and then runs a beam.
func (f Flips) among(ctx context.Context, r *coalition.Runner, players []graphs.Link) (Result, error) {
	const deepest, patience, steps, fewestTried = 16, 2, 8, 64
	s := f.newSearch(players)
	if len(s.players) == 0 {
		return Result{}, nil
	}
	if err := s.open(r); err != nil {
		return Result{}, err
	}
	defer s.close()
	singles, _ := s.grow([]set{{}}, -1)
	if err := s.score(ctx, singles); err != nil {
		return Result{}, err
	}
	slices.SortStableFunc(singles, byGap)
	var own []int32 // the target's links, the strongest first
	rank := make([]int, len(s.players))
	for i, single := range singles {
		p := single.players[0]
		l := s.players[p]
		if rank[p] = i; (l.U == f.Target || l.V == f.Target) && r.Graph().Linked(l.U, l.V) {
			own = append(own, p)
		}
	}
	// Each step of the beam gets a part of what a proof may take. In a small field that covers every player.
	var strongest []int32
	for _, single := range singles[:min(len(singles), max(s.affordableSets(r)/steps, fewestTried))] {
		strongest = append(strongest, single.players[0])
	}
	s.narrow = func(ranked []set) { f.shortlist(s, ranked, own, strongest) }
	best, err := s.beam(ctx, singles, min(deepest, s.largest()), patience)
	if err == nil && !best.reached() {
		best, err = f.cutOff(ctx, s, own)
	}
	if err == nil {
		best, err = s.prune(ctx, best)
	}
	slices.SortFunc(best.players, func(p, q int32) int { return rank[p] - rank[q] })
	return s.result(best, false), err
}

// shortlist lets any of the strongest players join the best set, since a link may matter only once others are gone.
// The other sets get the target's own links, and the players that have just done the most.
func (f Flips) shortlist(s *search, ranked []set, own, strongest []int32) {
	const mostOwn, mostOthers = 16, 16
	candidates := slices.Clone(own[:min(len(own), mostOwn)])
	most := len(candidates) + mostOthers
	for i := 0; i < len(ranked) && len(candidates) < most; i++ {
		if added := ranked[i].players[len(ranked[i].players)-1]; !slices.Contains(candidates, added) {
			candidates = append(candidates, added)
		}
	}
	s.additions = func(players []int32) iter.Seq[int32] {
		if slices.Equal(players, ranked[0].players) {
			return f.allowed(s, players, slices.Concat(candidates, strongest))
		}
		return f.allowed(s, players, candidates)
	}
}

// cutOff deletes more and more of the target's own links, in their order. A hub may need
// more of them than a beam can afford.
func (f Flips) cutOff(ctx context.Context, s *search, own []int32) (set, error) {
	const mostSizes = 256
	var sets []set
	own = own[:min(len(own), s.largest())]
	for size := len(own); size > 0; size -= 1 + len(own)/mostSizes {
		if f.Allows == nil || f.Allows(s.links(own[:size])) {
			sets = append(sets, set{players: own[:size]})
		}
	}
	err := s.score(ctx, sets)
	for _, one := range slices.Backward(sets) {
		if one.reached() {
			return one, err
		}
	}
	return set{}, err
}

// prune drops players for as long as the goal stays reached.
func (s *search) prune(ctx context.Context, found set) (set, error) {
	const mostToPrune = 64 // the work is the square of this
	for found.reached() && len(found.players) > 1 && len(found.players) <= mostToPrune {
		smaller := make([]set, len(found.players))
		for i := range smaller {
			smaller[i].players = slices.Delete(slices.Clone(found.players), i, i+1)
		}
		if err := s.score(ctx, smaller); err != nil {
			return set{}, err
		}
		best := slices.MinFunc(smaller, byGap)
		if !best.reached() {
			break
		}
		found = best
	}
	return found, nil
}

// prove tries the sets that are smaller than what was found. If nothing was, it tries all
// sets or none: the beam has seldom missed a small one.
func (f Flips) prove(ctx context.Context, r *coalition.Runner, players []graphs.Link, found Result) (Result, error) {
	s := f.newSearch(players)
	defer s.close()
	largest := s.largest()
	if found.Found {
		largest = len(found.Links) - 1
	}
	affordable := s.affordableSize(r)
	if !found.Found && affordable < largest {
		return found, nil
	}
	smaller, complete, err := s.exhaust(ctx, r, min(largest, affordable))
	if smaller.reached() {
		return s.result(smaller, true), err
	}
	found.Proved = complete && affordable >= largest
	return found, err
}

// affordableSize returns the largest size up to which all sets of players can be tried.
func (s *search) affordableSize(r *coalition.Runner) (size int) {
	n, left := len(s.players), s.affordableSets(r)
	for ofSize := 1; size < n; size++ {
		ofSize = ofSize * (n - size) / (size + 1)
		if left -= ofSize; left < 0 {
			break
		}
	}
	return size
}
