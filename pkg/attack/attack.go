// Package attack finds edits of a graph's links that make a model misclassify.
//
// A [Method] chooses flips. [Run] gives it a [Threat], and scores its flips from
// scratch under the unchanged model, which is evasion. [Poison] scores the same
// flips against models that are trained on the edited graph.
//
// A flip inserts or deletes one link, as [graphs.Flips] describes. On a directed
// graph that is an ordered pair, and its reverse is another flip.
package attack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Method is an attack.
type Method interface {
	// Plan chooses the flips. It changes neither the model nor its graph.
	Plan(ctx context.Context, s Scene, job device.Job) (Plan, error)
}

// Threat says what the attacker wants and knows.
type Threat struct {
	// Targets are the nodes to misclassify. The default is the test nodes, or
	// every node of a graph without labels.
	Targets []int
	// Labels says whose classes the attacker sees. The default is the true ones,
	// or the predicted ones on a graph without labels.
	Labels gnn.Labels
	// Limits says which flips the attacker can make. The default is any.
	Limits Limits
	// Masks guide Rewire, and Search if it is steered by them.
	Masks *explain.Masks
}

// WithDefaults returns the threat with its targets and labels on g written out.
func (t Threat) WithDefaults(g *graphs.Graph) Threat {
	targets, labels := g.Split().Test, gnn.TrueLabels
	if slices.Max(g.Labels()) == graphs.Unlabelled {
		targets, labels = g.Nodes(), gnn.PredictedLabels
	}
	if t.Targets == nil {
		t.Targets = targets
	}
	t.Labels = cmp.Or(t.Labels, labels)
	return t
}

func (t Threat) check(g *graphs.Graph) error {
	if err := cmp.Or(g.CheckNodes(t.Targets), t.Limits.check(g)); err != nil {
		return err
	}
	labelled := func(v int) bool { return g.Labels()[v] != graphs.Unlabelled }
	switch {
	case t.Labels != gnn.TrueLabels && t.Labels != gnn.PredictedLabels:
		return fmt.Errorf("attack: unknown labels %q: use %s or %s", t.Labels, gnn.TrueLabels, gnn.PredictedLabels)
	case len(t.Targets) == 0:
		return errors.New("attack: there is no target: give targets, or a graph with test nodes")
	case t.Labels == gnn.TrueLabels && !slices.ContainsFunc(t.Targets, labelled):
		return errors.New("attack: no target has a true label: " +
			"use the predicted labels (gnn.PredictedLabels, or --labels predicted)")
	}
	return nil
}

// Scene is a Threat made concrete, as a Method sees it.
type Scene struct {
	Model     *gnn.Binding
	Targets   []int
	Labels    []int  // of every node, as the attacker sees them
	Predicted bool   // whether those are the model's predictions
	Limits    Limits // Run refuses flips that break them: see Allowance
	Masks     *explain.Masks
}

// Plan is what a Method decides.
type Plan struct {
	Flips graphs.Flips
	// Important is the number of nodes that the flips were confined to, or 0 for all.
	Important int
	// Adapted is the model that the method retrained as it went, if it did.
	Adapted *gnn.Model
	// Interrupted is set where the method was cancelled, and gave its best so far.
	Interrupted bool
}

// Run attacks the model, and scores the flips as evasion.
func Run(ctx context.Context, method Method, model *gnn.Binding, threat Threat, job device.Job) (*Result, error) {
	g := model.Graph()
	threat = threat.WithDefaults(g)
	if err := threat.check(g); err != nil {
		return nil, err
	}
	r := &Result{
		Method: gnn.Name(method), Gamma: gammaOf(method, threat.Limits.Only), Links: g.NumLinks(),
		Targets: slices.Clone(threat.Targets), Labels: threat.Labels, Limits: threat.Limits,
		Evaluation: Evasion, Victim: gnn.Name(model.Model().Architecture()), AdaptedMCR: math.NaN(),
		Seed: job.Seed, Backend: job.On().String(),
	}
	r.Limits.Controlled = slices.Clone(r.Limits.Controlled)
	scene := Scene{Model: model, Targets: r.Targets, Limits: r.Limits, Masks: threat.Masks}
	clean := sync.OnceValues(func() (*gnn.Prediction, error) { return model.Predict(job) })
	if err := scene.see(r.Labels, clean, job); err != nil {
		return nil, err
	}
	plan, err := method.Plan(ctx, scene, job)
	if err != nil {
		return nil, err
	}
	r.Flips, r.Important, r.Interrupted = plan.Flips, cmp.Or(plan.Important, g.NumNodes()), plan.Interrupted
	if r.Interrupted {
		r.Method += " (interrupted)"
	}
	// An interrupted attack is still scored.
	if err := r.score(context.WithoutCancel(ctx), model, clean, job); err != nil {
		return nil, err
	}
	if err := scene.checkFlips(r.Flips); err != nil {
		return nil, err
	}
	if plan.Adapted != nil {
		if model, err = plan.Adapted.On(g); err != nil {
			return nil, err
		}
		adapted, err := predictAfter(model, r.Flips, job)
		if err != nil {
			return nil, err
		}
		r.AdaptedMCR = adapted.MCR(g, r.Targets)
	}
	return r, nil
}

// predictor computes the clean prediction once, when it is first needed.
type predictor func() (*gnn.Prediction, error)

// see gives the scene the labels that the attacker knows.
func (s *Scene) see(source gnn.Labels, clean predictor, job device.Job) (err error) {
	if s.Predicted = source == gnn.PredictedLabels; !s.Predicted {
		s.Labels, err = s.Model.Labels(source, job)
		return err
	}
	p, err := clean()
	if err == nil {
		s.Labels = p.Labels()
	}
	return err
}

// score fills in the damage and the verdict.
func (r *Result) score(ctx context.Context, model *gnn.Binding, clean predictor, job device.Job) error {
	var before, after *gnn.Prediction
	err := job.Together(ctx,
		func() (err error) { before, err = clean(); return err },
		func() (err error) { after, err = predictAfter(model, r.Flips, job); return err })
	if err != nil {
		return err
	}
	g, changed := model.Graph(), Changed(before.Labels(), after.Labels(), r.Targets)
	r.Damage = newDamage(before.Scores(g, r.Targets), after.Scores(g, r.Targets), changed)
	r.Verdict = gnn.Score(before.Labels(), g, gnn.Judged(g)).Verdict()
	return nil
}

func predictAfter(model *gnn.Binding, flips graphs.Flips, job device.Job) (_ *gnn.Prediction, err error) {
	if flips.Total() > 0 {
		if model, err = model.Apply(flips); err != nil {
			return nil, err
		}
	}
	return model.Predict(job)
}

// maxBudget is four flips for each link. It catches most percentages that are
// given in place of a share.
const maxBudget = 4

// flipsFor turns a share of the links into a number of flips, rounded down.
func flipsFor(budget float64, g *graphs.Graph) (int, error) {
	if !(budget >= 0 && budget <= maxBudget) {
		return 0, fmt.Errorf("attack: a budget is a share of the links from 0 to %d, such as 0.05 for 5%%, not %v",
			maxBudget, budget)
	}
	return roundDown(budget * float64(g.NumLinks())), nil
}

// flipsAgainst is flipsFor, for a method that goes by how the model answers to flips.
func flipsAgainst(budget float64, model *gnn.Binding) (int, error) {
	if model.Model().Hops() == 0 {
		return 0, fmt.Errorf("attack: no flip can change this model's predictions: %w", gnn.ErrIgnoresMask)
	}
	return flipsFor(budget, model.Graph())
}

// BudgetOf returns the budget that allows n flips on g.
func BudgetOf(n int, g *graphs.Graph) float64 { return float64(n) / float64(max(g.NumLinks(), 1)) }

func roundDown(x float64) int {
	const slack = 1 + 1e-12 // 0.29 x 100 is just under 29
	return int(min(x*slack, math.MaxInt32))
}
