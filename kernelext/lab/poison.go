package lab

import (
	"context"
	"fmt"

	"github.com/gnnprobe/gnnprobe/pkg/attack"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

// Poison returns the same flips scored as poisoning, against a victim that is
// trained on the edited graph, from several seeds that the attacker never saw.
// The victims on the clean graph are trained once, for all attacks from one seed.
func (o Outcome) Poison(victim attack.Victim) Outcome {
	o.victim, o.victimKey = victim, methodKey(victim)
	return o
}

const mostVictims = 100

// Victims returns the poisoning scored against n seeds of the victim. The default
// is attack.DefaultVictims.
func (o Outcome) Victims(n int) Outcome {
	o.victims = n
	return o
}

// VictimSeeds returns the seeds of the victims, which the attacker never saw.
func (o Outcome) VictimSeeds() []uint64 { return attack.VictimSeeds(o.victims, o.seed, o.model.seed) }

// classes is every node's class from one seed of the victim, trained on the data.
func (o Outcome) classes(data Data, seed uint64) *step[[]int] {
	if r, isNetwork := o.victim.(attack.Retrained); isNetwork { // a model like any other, under the same key
		p := Train(data, r.Architecture).With(r.Training).Seed(int(seed)).prediction()
		return derived(p, "classes", func(p *gnn.Prediction) ([]int, error) { return p.Labels(), nil })
	}
	l := data.Lab()
	return &step[[]int]{
		lab: l, label: fmt.Sprintf("Training %s on %s", gnn.Name(o.victim), data.graph.label), seed: seed, stored: true,
		key: keyOf("", "classes", o.victimKey, data.graph.key, l.jobKey(seed)),
		prepare: func(ctx context.Context) (work[[]int], error) {
			g, err := data.graph.load(ctx)
			return func(ctx context.Context, job device.Job) ([]int, error) { return o.victim.Classify(ctx, g, job) }, err
		},
	}
}

func (o Outcome) poisoning() *step[*attack.Result] {
	attacked, clean, edited, seeds := o.evasion(), o.model.data, o.Data(), o.VictimSeeds()
	var trainings []*step[[]int] // on the clean and the edited graph, for each seed in turn
	for _, seed := range seeds {
		trainings = append(trainings, o.classes(clean, seed), o.classes(edited, seed))
	}
	keys := []func() (key, error){attacked.key}
	for _, training := range trainings {
		keys = append(keys, training.key)
	}
	name := gnn.Name(o.victim)
	label := "Poisoning " + name + " on " + clean.graph.label
	return &step[*attack.Result]{
		lab: attacked.lab, label: label, seed: o.seed, stored: true, key: keyOf("", "poisoning", keys...),
		prepare: func(ctx context.Context) (work[*attack.Result], error) {
			r, err := attacked.load(ctx)
			if err != nil {
				return nil, err
			}
			g, err := clean.graph.load(ctx)
			if err != nil {
				return nil, err
			}
			classes := make([][]int, len(trainings))
			err = attacked.lab.Each(ctx, label, len(trainings), func(ctx context.Context, i int) (err error) {
				classes[i], err = trainings[i].load(ctx)
				return err
			})
			var victims []attack.VictimClasses
			for i, seed := range seeds {
				victims = append(victims, attack.VictimClasses{Seed: seed, Clean: classes[2*i], Edited: classes[2*i+1]})
			}
			return func(context.Context, device.Job) (*attack.Result, error) { return r.Against(g, name, victims) }, err
		},
	}
}
