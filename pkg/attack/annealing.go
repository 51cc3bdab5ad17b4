package attack

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gnnprobe/gnnprobe/internal/seeded"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// mostExactHops is the depth up to which every move is scored exactly.
const mostExactHops = 3

// annealing is a Search in progress. Each round scores many moves against the
// same flips, and then makes those that pay and do not get in each other's way.
// What they do together is scored exactly in the next round.
type annealing struct {
	Scene
	guide
	graph  *graphs.Graph
	job    device.Job
	random *rand.Rand
	budget int
	space  pairSpace

	clean     *gnn.Prediction
	valuation valuation
	atStake   int // the stakes of all the targets

	flips flipSet
	worth []float32 // of each target, under the flips
	right []int     // the targets that are not broken
	stale []int     // the targets whose worth the last round may have changed
	total tally
	best  struct {
		tally
		pairs []graphs.Link
	}

	shards       []*shard
	movesInRound int
	// estimating says that the moves' effects are estimates. The flips that a round
	// starts from are always scored exactly.
	estimating   bool
	rounds, work int
	gain         float64 // the largest of recent rounds
	busy         []int   // the last round in which a move took each target
}

func newAnnealing(s Scene, budget int, steering Steering, job device.Job) (*annealing, error) {
	n := s.Model.Graph().NumNodes()
	s.Targets = slices.DeleteFunc(slices.Clone(s.Targets), func(v int) bool { return s.Labels[v] == graphs.Unlabelled })
	guide, err := newGuide(s, steering, job)
	if err != nil {
		return nil, err
	}
	allowance := s.Allowance()
	a := &annealing{
		Scene: s, guide: guide, graph: s.Model.Graph(),
		job: job.Quiet(), random: seeded.Rand(job.Seed, "search"),
		budget: budget, space: allowance.pairs(),
		flips: flipSet{place: map[graphs.Link]int{}, allowance: allowance},
		worth: make([]float32, n), busy: make([]int, n),
	}
	clean, err := s.Model.Predict(job)
	if err != nil {
		return nil, err
	}
	a.clean, a.valuation = clean, newValuation(s, clean)
	for _, v := range s.Targets {
		a.setWorth(outcome{int32(v), a.valuation.of(v, clean.Row(v))})
		a.atStake += int(a.valuation.stakes[v])
	}
	a.best.tally = a.total
	// More moves would mostly get in each other's way. The shards do not follow
	// the cores, or the result would too.
	a.movesInRound = min(max(len(s.Targets)/2, 32), 4096)
	for range min(max(a.movesInRound/256, 2), 8) {
		a.shards = append(a.shards, newShard(s, a.valuation, job.On()))
	}
	return a, nil
}

func (a *annealing) close() {
	for _, s := range a.shards {
		s.trials.Close()
	}
	a.slopes.Close()
}

// finished reports whether nothing can beat the best.
func (a *annealing) finished() bool {
	return a.budget == 0 || a.space.count == 0 || a.best.broken == a.atStake && a.best.flips <= 1
}

func (a *annealing) setWorth(o outcome) {
	a.total, a.worth[o.node] = a.total.plus(a.valuation.change(a.worth[o.node], o)), o.worth
}

func part[T any](list []T, i, parts int) []T { return list[len(list)*i/parts : len(list)*(i+1)/parts] }

func (a *annealing) round(ctx context.Context, temperature float64) error {
	a.right = slices.DeleteFunc(append(a.right[:0], a.Targets...), func(v int) bool { return a.worth[v] == broken })
	proposed, err := a.propose(ctx, a.movesInRound)
	if err != nil {
		return err
	}
	err = a.job.Each(ctx, len(a.shards), func(i int) error {
		a.shards[i].moves = part(proposed, i, len(a.shards))
		return a.shards[i].run(part(a.stale, i, len(a.shards)), a.estimating)
	})
	if err != nil {
		return err
	}
	for _, s := range a.shards {
		for _, o := range s.fresh {
			a.setWorth(o)
		}
	}
	a.rounds, a.total.flips = a.rounds+1, len(a.flips.pairs)
	made := a.choose(a.rank(temperature))
	for _, s := range a.shards {
		a.stale = s.trials.Keep(made)
	}
	a.countWork()
	return nil
}

// countWork adds up the last round's work. In a deep model, a move can reach most of
// the graph. If the round's moves did, later ones are estimated from nearby nodes alone.
func (a *annealing) countWork() {
	var work, edges, moves int
	for _, s := range a.shards {
		work, edges, moves = work+min(s.edges, mostWork*len(s.moves)), edges+s.edges, moves+len(s.moves)
	}
	a.work += max(work, leastWork*a.movesInRound) * a.shards[0].edgeCost
	if a.Model.Model().Hops() > mostExactHops && edges > mostWork*moves {
		a.estimating = true
	}
}

// rank returns the scored moves, the most appealing first, and notes the best
// flips that any of them leads to.
func (a *annealing) rank(temperature float64) (moves []*move) {
	a.note(&move{})
	largest := 0.0
	for _, s := range a.shards {
		for i := range s.moves {
			m := &s.moves[i]
			a.sum(m)
			if !a.estimating {
				a.note(m)
			}
			moves, largest = append(moves, m), max(largest, m.worth)
		}
	}
	noise, restart := temperature*a.scale(largest), a.restarting()
	for _, m := range moves {
		switch m.appeal = a.random.ExpFloat64(); {
		case restart:
		case m.flips > 0 && m.worth < noise/20: // or noise would fill the budget with idle flips
			m.appeal = 0
		default:
			m.appeal = m.worth + noise*m.appeal
		}
	}
	slices.SortFunc(moves, func(a, b *move) int { return cmp.Compare(b.appeal, a.appeal) })
	return moves
}

// scale returns the largest gain of recent rounds. Around a hub every gain is
// small, and noise on a fixed scale would drown it.
func (a *annealing) scale(largest float64) float64 {
	const memory = 0.9
	a.gain = max(memory*a.gain, min(largest, broken))
	return a.gain
}

// restarting reports whether this round's moves are made at random. A few flips
// settle within a few rounds, so the search can afford to start afresh often.
func (a *annealing) restarting() bool {
	const fewFlips = 8
	return a.budget <= fewFlips && a.rounds%(4*a.budget) >= 3*a.budget
}

// sum adds up the move's effect, and leaves among its targets those that it
// changes enough to get in another move's way.
func (a *annealing) sum(m *move) {
	const slight = 0.05
	m.flips = len(m.added()) - len(m.removed())
	m.targets = slices.DeleteFunc(m.targets, func(o outcome) bool {
		effect := a.valuation.change(a.worth[o.node], o)
		m.tally = m.plus(effect)
		return math.Abs(effect.worth) < slight
	})
}

func (a *annealing) note(m *move) {
	if after := a.total.plus(m.tally); after.flips <= a.budget && after.beats(a.best.tally) {
		a.best.tally, a.best.pairs = after, a.flips.after(m, a.best.pairs[:0])
	}
}

// choose makes moves in their order, and returns the pairs toggled. Once the
// budget is spent, a new flip must pay for the removal of another.
func (a *annealing) choose(moves []*move) (made []graphs.Link) {
	toggled := map[graphs.Link]bool{}
	free := func(m *move) bool {
		return !slices.ContainsFunc(m.targets, func(o outcome) bool { return a.busy[o.node] == a.rounds }) &&
			!slices.ContainsFunc(m.toggled(), func(l graphs.Link) bool { return toggled[l] }) && a.flips.allows(m)
	}
	mark := func(m *move, round int) {
		for _, o := range m.targets {
			a.busy[o.node] = round
		}
	}
	apply := func(m *move) {
		a.flips.apply(m)
		mark(m, a.rounds)
		for _, l := range m.toggled() {
			made, toggled[l] = append(made, l), true
		}
	}
	// Once every target is broken, all that is left to gain is fewer flips.
	room := a.budget
	if a.best.broken == a.atStake {
		room = a.best.flips - 1
	}
	removals := slices.DeleteFunc(slices.Clone(moves), func(m *move) bool { return m.flips >= 0 })
	for _, m := range removals {
		if len(a.flips.pairs) > room && free(m) {
			apply(m)
		}
	}
	for _, m := range moves {
		switch {
		case m.appeal <= 0 || !free(m):
		case m.flips <= 0 || len(a.flips.pairs) < room:
			apply(m)
		default:
			mark(m, a.rounds)
			i := slices.IndexFunc(removals, free)
			if mark(m, 0); i >= 0 && m.appeal+removals[i].worth > 0 {
				apply(removals[i])
				apply(m)
			}
		}
	}
	return made
}
