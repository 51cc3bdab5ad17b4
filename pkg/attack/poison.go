package attack

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gnnprobe/gnnprobe/internal/seeded"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Victim is a classifier that learns from the graph that it is given.
type Victim interface {
	// Classify learns from g's training nodes, and returns every node's class.
	Classify(ctx context.Context, g *graphs.Graph, job device.Job) ([]int, error)
}

// Retrained is a graph neural network as a Victim.
type Retrained struct {
	Architecture gnn.Architecture
	Training     gnn.Training
}

func (r Retrained) String() string { return gnn.Name(r.Architecture) }

// Classify implements Victim.
func (r Retrained) Classify(ctx context.Context, g *graphs.Graph, job device.Job) ([]int, error) {
	return r.Training.Classify(ctx, r.Architecture, g, job)
}

// DefaultVictims is the number of seeds that a victim is trained from.
const DefaultVictims = 3

// VictimSeeds draws n seeds for victims from an attack's seed. Flips fit the very
// model that they were made against, down to its first weights, so a victim from
// that model's seed would overstate the damage. These lie above 2³⁰, far from the
// seeds that people choose, and are neither the attack's nor among those seen.
func VictimSeeds(n int, attack uint64, seen ...uint64) (seeds []uint64) {
	const lowest = 1 << 30
	for random := seeded.Rand(attack, "victims"); len(seeds) < n; {
		seed := lowest + random.Uint64N(lowest)
		if seed != attack && !slices.Contains(seen, seed) && !slices.Contains(seeds, seed) {
			seeds = append(seeds, seed)
		}
	}
	return seeds
}

// VictimClasses has every node's class from one seed of a victim, trained on the
// clean and on the edited graph.
type VictimClasses struct {
	Seed          uint64
	Clean, Edited []int
}

// VictimDamage is the damage to the victim from one seed.
type VictimDamage struct {
	Seed uint64
	Damage
}

// Poison scores an attack on g as poisoning. The victim is trained on g and on the
// edited graph, from each of DefaultVictims seeds that the attacker never saw.
func Poison(ctx context.Context, attacked *Result, g *graphs.Graph, victim Victim, job device.Job) (*Result, error) {
	edited, err := g.Apply(attacked.Flips)
	if err != nil {
		return nil, err
	}
	var victims []VictimClasses
	for _, seed := range VictimSeeds(DefaultVictims, job.Seed, attacked.Seed) {
		victims = append(victims, VictimClasses{Seed: seed})
	}
	err = job.Each(ctx, 2*len(victims), func(i int) (err error) {
		v := &victims[i/2]
		own := device.Job{Device: job.Device, Seed: v.Seed}
		if i%2 == 0 {
			v.Clean, err = victim.Classify(ctx, g, own)
		} else {
			v.Edited, err = victim.Classify(ctx, edited, own)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return attacked.Against(g, gnn.Name(victim), victims)
}

// Against is Poison for victims that have been trained already.
func (r *Result) Against(g *graphs.Graph, name string, victims []VictimClasses) (*Result, error) {
	if len(victims) == 0 {
		return nil, errors.New("attack: poisoning needs at least one victim")
	}
	poisoned := *r
	poisoned.Evaluation, poisoned.Victim, poisoned.Victims, poisoned.AdaptedMCR = Poisoning, name, nil, math.NaN()
	var before, after, judged []gnn.Scores
	var changed []float64
	for _, v := range victims {
		if len(v.Clean) != g.NumNodes() || len(v.Edited) != g.NumNodes() {
			return nil, fmt.Errorf("attack: the victim %s must give a class to each of the %d nodes", name, g.NumNodes())
		}
		clean, edited := gnn.Score(v.Clean, g, r.Targets), gnn.Score(v.Edited, g, r.Targets)
		d := newDamage(clean, edited, Changed(v.Clean, v.Edited, r.Targets))
		poisoned.Victims = append(poisoned.Victims, VictimDamage{Seed: v.Seed, Damage: d})
		before, after, changed = append(before, d.CleanScores), append(after, d.Scores), append(changed, d.Changed)
		judged = append(judged, gnn.Score(v.Clean, g, gnn.Judged(g)))
	}
	poisoned.Damage = newDamage(gnn.MeanScores(before), gnn.MeanScores(after), stat.Mean(changed, nil))
	poisoned.Verdict = gnn.MeanScores(judged).Verdict()
	return &poisoned, nil
}

// SD returns the sample standard deviation of a measure over the victims of
// poisoning. It is NaN unless there are several.
func (r *Result) SD(measure func(Damage) float64) float64 {
	if len(r.Victims) < 2 {
		return math.NaN()
	}
	var values []float64
	for _, v := range r.Victims {
		values = append(values, measure(v.Damage))
	}
	return stat.StdDev(values, nil)
}
