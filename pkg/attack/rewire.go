package attack

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"reflect"
	"slices"

	"github.com/gnnprobe/gnnprobe/internal/seeded"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Rewire is Algorithm 1 of Chanda, Heidari Gheshlaghi and Yahya Soltani (2023).
// The important nodes are the ends of the edges in the threat's masks. Among
// them it deletes links within a class and inserts links between classes, each
// uniformly at random. It takes O(nodes + links + flips) time.
//
// Give either Budget and Gamma, or Insertions and Deletions. Where the limits
// allow one action only and there is no Gamma, that action gets the whole Budget.
type Rewire struct {
	// Budget is the total flips as a share of the links, rounded down.
	Budget float64
	// Gamma is insertions over deletions, as any kind of number: 0 for deletions
	// only, and math.Inf(1) for insertions only. The default is 2. It is no float64,
	// which could not tell 0 from a Gamma that was left out.
	Gamma any

	Insertions, Deletions int
}

// DICE is Rewire on all nodes, and so its control. It ignores any masks.
type DICE Rewire

// ErrTooManyFlips is wrapped by the error for a graph that lacks the pairs to flip.
var ErrTooManyFlips = errors.New("attack: too many flips")

func (Rewire) String() string { return "rewire" }
func (DICE) String() string   { return "dice" }

// Plan implements Method.
func (r Rewire) Plan(_ context.Context, s Scene, job device.Job) (Plan, error) {
	if s.Masks == nil {
		return Plan{}, errors.New("attack: rewire needs an explainer's masks; without them, use dice")
	}
	important := s.Masks.Important()
	if len(important) == 0 {
		return Plan{}, fmt.Errorf("%w: the masks hold no edge, so at most 0 flips are possible", ErrTooManyFlips)
	}
	if err := s.Model.Graph().CheckNodes(important); err != nil {
		return Plan{}, fmt.Errorf("attack: the masks belong to another graph: %w", err)
	}
	return r.among(important, s, job.Seed)
}

// Plan implements Method.
func (d DICE) Plan(_ context.Context, s Scene, job device.Job) (Plan, error) {
	return Rewire(d).among(s.Model.Graph().Nodes(), s, job.Seed)
}

// WithDefaults returns r with its gamma written out as a float64, as it is where
// the limits allow both actions. Counts, and a Gamma that is no number, stay as they are.
func (r Rewire) WithDefaults() Rewire {
	if gamma := r.gamma(""); !r.counted() && !math.IsNaN(gamma) {
		r.Gamma = gamma
	}
	return r
}

// WithDefaults is as in Rewire.
func (d DICE) WithDefaults() DICE { return DICE(Rewire(d).WithDefaults()) }

// gamma returns the ratio to use where only one action may be allowed. It is NaN
// if Gamma is no number.
func (r Rewire) gamma(only Action) float64 {
	switch given := reflect.ValueOf(r.Gamma); {
	case r.counted():
		return float64(r.Insertions) / float64(r.Deletions)
	case given.IsValid() && given.CanConvert(reflect.TypeFor[float64]()):
		return given.Convert(reflect.TypeFor[float64]()).Float()
	case r.Gamma != nil:
		return math.NaN()
	case only == Insert:
		return math.Inf(1)
	case only == Delete:
		return 0
	}
	return 2
}

func gammaOf(method Method, only Action) float64 {
	if random, hasGamma := method.(interface{ gamma(Action) float64 }); hasGamma {
		return random.gamma(only)
	}
	return math.NaN()
}

func (d DICE) gamma(only Action) float64 { return Rewire(d).gamma(only) }

func (r Rewire) counted() bool { return r.Insertions != 0 || r.Deletions != 0 }

// Counts returns the numbers of insertions and deletions on g.
func (r Rewire) Counts(g *graphs.Graph) (insertions, deletions int, err error) {
	return r.counts(g, "")
}

func (r Rewire) counts(g *graphs.Graph, only Action) (insertions, deletions int, err error) {
	if r.counted() {
		if r.Budget != 0 || r.Gamma != nil || min(r.Insertions, r.Deletions) < 0 {
			return 0, 0, errors.New("attack: give either a budget and gamma, or counts of insertions and deletions that are at least 0")
		}
		return r.Insertions, r.Deletions, nil
	}
	gamma := r.gamma(only)
	if !(gamma >= 0) {
		return 0, 0, fmt.Errorf("attack: gamma is insertions over deletions, a number of at least 0, and cannot be %#v", r.Gamma)
	}
	total, err := flipsFor(r.Budget, g)
	deletions = int(math.Round(float64(total) / (1 + gamma)))
	return total - deletions, deletions, err
}

// limited is counts, if the limits allow them.
func (r Rewire) limited(g *graphs.Graph, only Action) (insertions, deletions int, err error) {
	insertions, deletions, err = r.counts(g, only)
	if only == Insert && deletions > 0 || only == Delete && insertions > 0 {
		err = fmt.Errorf("attack: asked for %d insertions and %d deletions, but the limits are to %s only", insertions, deletions, only)
	}
	return insertions, deletions, err
}

func (r Rewire) among(nodes []int, s Scene, seed uint64) (Plan, error) {
	g, allowance := s.Model.Graph(), s.Allowance()
	insertions, deletions, err := r.limited(g, s.Limits.Only)
	if err != nil {
		return Plan{}, err
	}
	class := slices.Repeat([]int{graphs.Unlabelled}, g.NumNodes()) // Unlabelled keeps a node out
	for _, v := range nodes {
		class[v] = s.Labels[v]
	}
	allowance.only = "" // the counts see to that
	var deletable []graphs.Link
	across := allowance.pairsAcross(class)
	insertable := across.count
	for l := range g.Links() {
		switch a, b := class[l.U], class[l.V]; {
		case a == graphs.Unlabelled || b == graphs.Unlabelled || !allowance.Allows(l):
		case a == b:
			deletable = append(deletable, l)
		default:
			insertable--
		}
	}
	if insertions > insertable || deletions > len(deletable) {
		return Plan{}, fmt.Errorf("%w: asked for %d insertions and %d deletions, but %d nodes allow at most %d and %d",
			ErrTooManyFlips, insertions, deletions, len(nodes), insertable, len(deletable))
	}

	seeded.Rand(seed, "deletions").Shuffle(len(deletable), func(i, j int) { deletable[i], deletable[j] = deletable[j], deletable[i] })
	deleted := allowance.first(deletions, slices.Values(deletable))
	flips := g.Toggle(append(deleted, allowance.first(insertions, unlinked(g, across, seed))...))
	if flips.Total() < insertions+deletions {
		return Plan{}, fmt.Errorf("%w: asked for %d insertions and %d deletions, but the nodes' caps were reached after %d and %d",
			ErrTooManyFlips, insertions, deletions, len(flips.Insert), len(flips.Delete))
	}
	return Plan{Flips: flips, Important: len(nodes)}, nil
}

// unlinked yields, in random order, the pairs that g does not link.
func unlinked(g *graphs.Graph, pairs pairSpace, seed uint64) iter.Seq[graphs.Link] {
	return func(yield func(graphs.Link) bool) {
		for number := range seeded.Shuffled(seeded.Rand(seed, "insertions"), pairs.count) {
			if l := pairs.pair(number); !g.Linked(l.U, l.V) && !yield(l) {
				return
			}
		}
	}
}

// first takes the first n of the pairs that are allowed. It gives up once the
// caps have refused so many that hardly a pair can be left.
func (a *Allowance) first(n int, pairs iter.Seq[graphs.Link]) (taken []graphs.Link) {
	patience := 1_000_000 + 2*a.graph.NumLinks()
	for l := range pairs {
		if len(taken) == n || patience == 0 {
			break
		}
		if a.Take(l) {
			taken = append(taken, l)
		} else {
			patience--
		}
	}
	return taken
}
