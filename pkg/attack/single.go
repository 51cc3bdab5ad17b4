package attack

import (
	"context"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/fewest"
	"github.com/gnnprobe/gnnprobe/internal/layout/coalition"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// wantsCounterfactual reports whether to start with the search of explain.Counterfactual. The
// other steerings are controls, and in a deep model each of its sets would cost the whole graph.
func (a *annealing) wantsCounterfactual(steering Steering) bool {
	return len(a.Targets) == 1 && steering == ByGradients && a.Model.Model().Hops() <= mostExactHops && !a.finished()
}

// counterfactual takes the fewest flips found for the one target as the best so far, and
// reports whether no fewer would do. Annealing then has only smaller sets to look for.
func (a *annealing) counterfactual(ctx context.Context, effort float64) (minimal bool, _ error) {
	target := a.Targets[0]
	change := fewest.Change{Class: a.Labels[target]}
	search := fewest.Flips{
		Goal:   fewest.Goal{Target: target, Gap: change.Gap, Most: a.budget, Effort: effort},
		Allows: a.flips.allowance.allowsAll,
	}
	if a.Limits.Only != Delete {
		search.Senders = change.Senders(a.clean)
	}
	runner := coalition.NewRunner(a.job.On(), engine.Of(a.Model))
	defer runner.Close()
	found, err := search.Find(ctx, runner)
	if err != nil || !found.Found || a.valuation.of(target, found.Logits) != broken {
		return false, err
	}
	a.best.tally = tally{broken: a.atStake, flips: len(found.Links), worth: broken}
	for _, l := range found.Links {
		a.best.pairs = append(a.best.pairs, a.graph.Link(l.U, l.V))
	}
	return found.Proved, nil
}

// allowsAll reports whether the distinct pairs can be flipped together, beside those taken so far.
func (a *Allowance) allowsAll(pairs []graphs.Link) bool {
	if len(pairs) == 0 {
		return true
	}
	if !a.Take(pairs[0]) {
		return false
	}
	defer a.Return(pairs[0])
	return a.allowsAll(pairs[1:])
}
