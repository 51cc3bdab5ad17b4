// Package attack finds edits of a graph's links that make a model misclassify.
//
// A [Method] chooses flips. [Run] gives it a [Threat], and scores its flips from
// scratch under the unchanged model, which is evasion. [Poison] scores the same
// flips against a model that is trained on the edited graph.
package attack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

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
	// Targets are the nodes to misclassify. The default is the test nodes.
	Targets []int
	// Labels says whose classes the attacker sees. The default is the true ones.
	Labels gnn.Labels
	// Limits says which flips the attacker can make. The default is any.
	Limits Limits
	// Masks guide Rewire, and Search if it is steered by them.
	Masks *explain.Masks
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

// Evaluation says which model an attack is scored against.
type Evaluation string

// The evaluations.
const (
	Evasion   Evaluation = "evasion"   // the model is unchanged
	Poisoning Evaluation = "poisoning" // the victim is trained on the edited graph
)

// Result is an attack and its damage.
type Result struct {
	Method string
	Flips  graphs.Flips
	// Links is the number of links before the attack.
	Links int
	// Important is the number of nodes that flips could join.
	Important int
	// Interrupted says that the flips are the best found before a cancellation.
	Interrupted bool

	Targets    []int
	Labels     gnn.Labels
	Limits     Limits
	Evaluation Evaluation
	Victim     string
	// CleanMCR and MCR are the targets' misclassification rates before and after,
	// in percent, and always against the true labels.
	CleanMCR, MCR float64
	// AdaptedMCR is MCR under Plan.Adapted, or NaN if there is none.
	AdaptedMCR float64

	Seed    uint64
	Backend string
}

// Share returns the total flips as a percentage of the links.
func (r *Result) Share() float64 { return r.percent(r.Flips.Total()) }

// EDR returns the edge difference rate: the net change as a percentage of the
// links. It is not a budget, since insertions and deletions cancel in it.
func (r *Result) EDR() float64 { return math.Abs(r.percent(r.Flips.Net())) }

func (r *Result) percent(n int) float64 { return 100 * float64(n) / float64(max(r.Links, 1)) }

// Run attacks the model, and scores the flips as evasion.
func Run(ctx context.Context, method Method, model *gnn.Binding, threat Threat, job device.Job) (*Result, error) {
	g := model.Graph()
	r := &Result{
		Method: gnn.Name(method), Links: g.NumLinks(), Targets: slices.Clone(threat.Targets), Labels: cmp.Or(threat.Labels, gnn.TrueLabels),
		Evaluation: Evasion, Victim: gnn.Name(model.Model().Architecture()), AdaptedMCR: math.NaN(), Seed: job.Seed, Backend: job.On().String(),
	}
	r.Limits, r.Limits.Controlled = threat.Limits, slices.Clone(threat.Limits.Controlled)
	if r.Targets == nil {
		r.Targets = slices.Clone(g.Split().Test)
	}
	if err := cmp.Or(checkTargets(g, r.Targets), r.Limits.check(g)); err != nil {
		return nil, err
	}
	labels, err := model.Labels(r.Labels, job)
	if err != nil {
		return nil, err
	}
	scene := Scene{model, r.Targets, labels, r.Labels == gnn.PredictedLabels, r.Limits, threat.Masks}
	plan, err := method.Plan(ctx, scene, job)
	if err != nil {
		return nil, err
	}
	r.Flips, r.Important, r.Interrupted = plan.Flips, cmp.Or(plan.Important, g.NumNodes()), plan.Interrupted
	if r.Interrupted {
		r.Method += " (interrupted)"
	}
	scoring := func(mcr *float64, flips graphs.Flips) func() error {
		return func() (err error) {
			*mcr, err = r.score(model, flips, job)
			return err
		}
	}
	tasks := []func() error{scoring(&r.MCR, r.Flips)}
	if r.CleanMCR = gnn.MCR(labels, g, r.Targets); !scene.Predicted {
		tasks = append(tasks, scoring(&r.CleanMCR, graphs.Flips{}))
	}
	// An interrupted attack is still scored.
	if err := job.Together(context.WithoutCancel(ctx), tasks...); err != nil {
		return nil, err
	}
	if err := scene.checkFlips(r.Flips); err != nil {
		return nil, err
	}
	if plan.Adapted != nil {
		if model, err = plan.Adapted.On(g); err != nil {
			return nil, err
		}
		if r.AdaptedMCR, err = r.score(model, r.Flips, job); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func checkTargets(g *graphs.Graph, targets []int) error {
	if err := g.CheckNodes(targets); err != nil {
		return err
	}
	if !slices.ContainsFunc(targets, func(v int) bool { return g.Labels()[v] != graphs.Unlabelled }) {
		return errors.New("attack: there is no target with a true label: give targets, or a graph with test nodes")
	}
	return nil
}

func (r *Result) score(model *gnn.Binding, flips graphs.Flips, job device.Job) (float64, error) {
	predicted, err := predictAfter(model, flips, job)
	if err != nil {
		return 0, err
	}
	return gnn.MCR(predicted, model.Graph(), r.Targets), nil
}

func predictAfter(model *gnn.Binding, flips graphs.Flips, job device.Job) (_ []int, err error) {
	if flips.Total() > 0 {
		if model, err = model.Apply(flips); err != nil {
			return nil, err
		}
	}
	return model.Labels(gnn.PredictedLabels, job)
}

// maxBudget is four flips for each link. It catches most percentages that are
// given in place of a share.
const maxBudget = 4

// flipsFor turns a share of the links into a number of flips, rounded down.
func flipsFor(budget float64, g *graphs.Graph) (int, error) {
	if !(budget >= 0 && budget <= maxBudget) {
		return 0, fmt.Errorf("attack: a budget is a share of the links from 0 to %d, such as 0.05 for 5%%, not %v", maxBudget, budget)
	}
	return roundDown(budget * float64(g.NumLinks())), nil
}

// BudgetOf returns the budget that allows n flips on g.
func BudgetOf(n int, g *graphs.Graph) float64 { return float64(n) / float64(max(g.NumLinks(), 1)) }

func roundDown(x float64) int {
	const slack = 1 + 1e-12 // 0.29 x 100 is just under 29
	return int(min(x*slack, math.MaxInt32))
}
