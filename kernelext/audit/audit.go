// Package audit measures how robust a model is to edits of its graph's links,
// and says where it is weak.
package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/layout/dense"
	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/pkg/attack"
	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Audit describes an audit. Only Model is required.
type Audit struct {
	Model lab.Model
	// Threat has the defaults of attack.Threat. The audit makes its own masks.
	Threat attack.Threat
	// Budgets are shares of the links. The default is 0.01, 0.02 and 0.05.
	Budgets []float64
	// Attacks returns those to run at a budget. The default is search, prbcd,
	// grbcd, rewire and, on a small graph, pgd. The control, dice, is always added.
	Attacks func(budget float64) []attack.Method
}

// run is one attack at one budget.
type run struct {
	*attack.Result
	outcome lab.Outcome
	label   string // the method and its settings
	budget  float64
}

// auditor is an Audit in progress.
type auditor struct {
	Audit
	*Report
	model *gnn.Binding
	graph *graphs.Graph
	// largest has each attack's run at the largest budget that it could spend.
	largest []run
	// worst is the run that did the most harm.
	worst run
	// targets are the threat's, or the default ones.
	targets []int
}

// Load runs whatever is not yet stored, and returns the report.
func (a Audit) Load(ctx context.Context) (*Report, error) {
	model, err := a.Model.Load(ctx)
	if err != nil {
		return nil, err
	}
	if model.Model().Hops() == 0 {
		return nil, fmt.Errorf("audit: no flip can change this model's predictions: %w", gnn.ErrIgnoresMask)
	}
	if a.Threat.Masks != nil {
		return nil, errors.New("audit: the threat's Masks would be ignored, since the audit makes its own: leave them out")
	}
	if len(a.Budgets) == 0 {
		a.Budgets = []float64{0.01, 0.02, 0.05}
	}
	a.Budgets = slices.Compact(slices.Sorted(slices.Values(a.Budgets)))
	g, largest := model.Graph(), slices.Max(a.Budgets)
	if largest < attack.BudgetOf(1, g) { // the report would call any model safe
		return nil, fmt.Errorf("audit: a budget of %v allows no flip among %d links: give a larger one", largest, g.NumLinks())
	}
	title := fmt.Sprintf("Robustness of %s on %s", gnn.Name(model.Model().Architecture()), g.Name())
	work := &auditor{Audit: a, Report: &Report{Title: title}, model: model, graph: g}
	work.targets = a.Threat.WithDefaults(work.graph).Targets
	for _, section := range []func(context.Context) error{work.damage, work.fragileNodes, work.footprints, work.transfer} {
		if err := section(ctx); err != nil {
			return nil, err
		}
	}
	work.provenance()
	return work.Report, nil
}

func (a *auditor) provenance() {
	a.heading("Provenance")
	a.say("The graph's cleaning: %s.", a.graph.Cleaning())
	for _, note := range a.graph.Notes() {
		a.say("Note: %s.", note)
	}
	a.say("Seed %d, backend %s. The graph's SHA-256 is %s.", a.Worst.Seed, a.Worst.Backend, a.graph.Checksum())
}

func (a *auditor) methods(budget float64) []attack.Method {
	methods := []attack.Method{
		attack.Search{Budget: budget}, attack.PRBCD{Budget: budget}, attack.GRBCD{Budget: budget}, attack.Rewire{Budget: budget},
	}
	if a.Attacks != nil {
		methods = a.Attacks(budget)
	} else if a.graph.NumNodes() <= a.mostNodesForPGD() {
		methods = slices.Insert(methods, 3, attack.Method(attack.PGD{Budget: budget}))
	}
	control := attack.Method(attack.DICE{Budget: budget})
	if slices.Contains(lab.Names(methods...), gnn.Name(control)) {
		return methods
	}
	return append(slices.Clip(methods), control)
}

// mostNodesForPGD bounds PGD's time, which grows with the square of the nodes. A pair
// costs far more where the dense layout does not fit.
func (a *auditor) mostNodesForPGD() int {
	if dense.Fits(engine.Of(a.model)) {
		return 4000
	}
	return 1000
}

// attack runs a method under the threat, with the masks that it needs.
func (a *auditor) attack(ctx context.Context, method attack.Method, threat attack.Threat) (r run, err error) {
	masks := lab.Guides(a.Model, method, explain.GNNExplainer{TopK: 2}, threat.WithDefaults(a.graph).Targets)
	r.outcome = lab.Attack(a.Model, method, masks...).Under(threat)
	r.Result, err = r.outcome.Load(ctx)
	return r, cmp.Or(err, ctx.Err()) // a search that was cut short would understate the damage
}
