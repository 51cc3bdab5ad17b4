package attack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// Search anneals a set of flips, and scores every move with the model itself,
// so it loses nothing to a relaxation. It uses fewer flips than the budget where
// more would not help. If cancelled, it returns its best so far. Where a few
// flips have some 2,000 sets at most, it tries them all. Against one target, it
// starts from the flips that explain.Counterfactual would find.
//
// The same seed and effort give the same flips on any number of cores. Time is
// linear in the effort and the targets, and grows further only around large hubs.
// Where a model of over three hops lets a move reach much of the graph, moves are
// estimated from the nodes next to them, and the flips of each round scored exactly.
type Search struct {
	// Budget is the most flips, as a share of the links.
	Budget float64
	// Effort multiplies the work done. The default is 1.
	Effort float64
	// Steering defaults to ByGradients.
	Steering Steering
}

const (
	maxEffort = 10_000
	// workPerTarget is counted in edges scored: some 400 moves on Cora.
	workPerTarget = 200_000
	fewestTargets = 16
	fewestRounds  = 150
	// The temperature falls between these, in units of the largest recent gain.
	hottest, coldest = 0.1, 0.015
)

// String names the settings that differ from the defaults.
func (m Search) String() string {
	name := "search"
	if m = m.WithDefaults(); m.Effort != 1 {
		name += fmt.Sprintf(", effort %g", m.Effort)
	}
	if m.Steering != ByGradients {
		name += ", steering " + string(m.Steering)
	}
	return name
}

// WithDefaults returns m with every default written out.
func (m Search) WithDefaults() Search {
	m.Effort, m.Steering = cmp.Or(m.Effort, 1), cmp.Or(m.Steering, ByGradients)
	return m
}

// Plan implements Method.
func (m Search) Plan(ctx context.Context, s Scene, job device.Job) (Plan, error) {
	if m = m.WithDefaults(); !(m.Effort > 0 && m.Effort <= maxEffort) {
		return Plan{}, fmt.Errorf("attack: the effort must be above 0 and %d at most, not %v", maxEffort, m.Effort)
	}
	budget, err := flipsAgainst(m.Budget, s.Model)
	if err != nil {
		return Plan{}, err
	}
	a, err := newAnnealing(s, budget, m.Steering, job)
	if err != nil {
		return Plan{}, err
	}
	defer a.close()
	if moves, few := a.allSets(); few {
		err = a.tryAll(ctx, moves)
	} else {
		err = m.anneal(ctx, a, job)
	}
	interrupted := err != nil && errors.Is(err, ctx.Err())
	if err != nil && !interrupted {
		return Plan{}, err
	}
	return Plan{Flips: s.Model.Graph().Toggle(a.best.pairs), Interrupted: interrupted}, nil
}

func (m Search) anneal(ctx context.Context, a *annealing, job device.Job) (err error) {
	if a.wantsCounterfactual(m.Steering) {
		if minimal, err := a.counterfactual(ctx, m.Effort); minimal || err != nil {
			return err
		}
	}
	const steps = 1000 // of the progress
	work := m.Effort * workPerTarget * float64(max(len(a.Targets), fewestTargets))
	for done := 0.0; done < 1 && !a.finished() && err == nil; {
		job.Report(int(done*steps), steps)
		err = a.round(ctx, hottest*math.Pow(coldest/hottest, done))
		done = min(float64(a.work)/work, float64(a.rounds)/(m.Effort*fewestRounds))
	}
	return err
}
