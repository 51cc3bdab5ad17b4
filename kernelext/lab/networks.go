package lab

import (
	"context"
	"fmt"
	"slices"

	"github.com/gnnprobe/gnnprobe/internal/seeded"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/netxplain"
	"github.com/gnnprobe/gnnprobe/pkg/routenet"
)

// The steps for computer networks are keyed by their inputs' content, and run
// when they are called. In a notebook, call them from a function or after %%.

// Simulate is Lab.Simulate in the default lab.
func Simulate(c routenet.Scenarios, count, seed int) []*routenet.Sample {
	return Must(Default().Simulate(context.Background(), c, count, uint64(seed)))
}

// Label is Lab.Label in the default lab.
func Label(it netxplain.Iterative, model *routenet.Model, samples []*routenet.Sample) [][]float32 {
	return Must(Default().Label(context.Background(), it, model, samples))
}

// TrainNetXplain is Lab.TrainNetXplain in the default lab.
func TrainNetXplain(s routenet.Schedule, lesson netxplain.Lesson, seed int) *netxplain.Model {
	return Must(Default().TrainNetXplain(context.Background(), s, lesson, uint64(seed)))
}

// Simulate draws count scenarios, and simulates their delays.
func (l *Lab) Simulate(ctx context.Context, c routenet.Scenarios, count int, seed uint64) ([]*routenet.Sample, error) {
	samples, err := inParts(ctx, l, "Simulating "+c.Topology.Name, seed, count, 10,
		func(from, to int) func() (key, error) { return keyOf("pkg/routenet", []any{c, from, to}) },
		func(ctx context.Context, from, to int, _ device.Job) (samples []*routenet.Sample, _ error) {
			for i := from; i < to; i++ {
				s, err := c.Draw(seed, i)
				if err == nil {
					s, err = routenet.Simulator{}.Run(ctx, s, seeded.Rand(seed, "simulation", i).Uint64())
				}
				if samples = append(samples, s); err != nil {
					return nil, err
				}
			}
			return samples, nil
		})
	if err != nil {
		return nil, err
	}
	return samples, l.note(samples, seed)
}

// Label returns the iterative explainer's masks. They are stored a few at a
// time, so an interrupted run goes on where it was.
func (l *Lab) Label(ctx context.Context, it netxplain.Iterative, model *routenet.Model, samples []*routenet.Sample) ([][]float32, error) {
	if err := routenet.Check(samples); err != nil {
		return nil, err
	}
	size, weights := 8, model.Weights.Checksum()
	if d, err := l.device(); err == nil && d.Accelerated() {
		size = 100
	}
	masks, err := inParts(ctx, l, "Explaining "+samples[0].Name, 0, len(samples), size,
		func(from, to int) func() (key, error) {
			return keyOf("pkg/netxplain", []any{it.WithDefaults(), weights, routenet.Checksum(samples[from:to])})
		},
		func(ctx context.Context, from, to int, job device.Job) ([][]float32, error) {
			return it.Explain(ctx, model, samples[from:to], job)
		})
	if err != nil {
		return nil, err
	}
	return masks, l.note(samples, 0)
}

func (l *Lab) note(samples []*routenet.Sample, seed uint64) error {
	name := fmt.Sprintf("%s: %d samples", samples[0].Name, len(samples))
	if origin := samples[0].Origin; origin != "" {
		name += " from " + origin
	}
	return l.used.add(Use{name, routenet.Checksum(samples), device.Describe(l.config.Backend), seed, true})
}

// inParts makes n items, in stored steps of some size that run side by side.
func inParts[T any](ctx context.Context, l *Lab, label string, seed uint64, n, size int,
	keyFor func(from, to int) func() (key, error), run func(ctx context.Context, from, to int, job device.Job) ([]T, error),
) ([]T, error) {
	if n < 1 {
		return nil, fmt.Errorf("lab: %s: the count must be at least 1, not %d", label, n)
	}
	parts := make([][]T, (n+size-1)/size)
	err := l.Each(ctx, label, len(parts), func(ctx context.Context, i int) (err error) {
		from, to := i*size, min((i+1)*size, n)
		parts[i], err = (&step[[]T]{
			lab: l, label: fmt.Sprintf("%s, %d to %d", label, from, to-1), seed: seed, stored: true, key: keyOf("", nil, keyFor(from, to), l.jobKey(seed)),
			prepare: func(context.Context) (work[[]T], error) {
				return func(ctx context.Context, job device.Job) ([]T, error) { return run(ctx, from, to, job) }, nil
			},
		}).load(ctx)
		return err
	})
	return slices.Concat(parts...), err
}
