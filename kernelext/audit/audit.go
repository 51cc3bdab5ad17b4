// Package audit measures how robust a model is to edits of its graph's links,
// and says where it is weak.
package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gnnprobe/gnnprobe/kernelext/figure"
	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/kernelext/tidy"
	"github.com/gnnprobe/gnnprobe/pkg/attack"
	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Audit describes an audit. Only Model is required.
type Audit struct {
	Model lab.Model
	// Threat defaults to the test nodes, true labels and any flip. Its masks are not used.
	Threat attack.Threat
	// Budgets are shares of the links. The default is 0.01, 0.02 and 0.05.
	Budgets []float64
	// Attacks returns those to run at a budget. The default is search, prbcd,
	// grbcd, rewire and, up to 4,000 nodes, pgd. The control, dice, is always added.
	Attacks func(budget float64) []attack.Method
}

// run is one attack at one budget.
type run struct {
	*attack.Result
	outcome lab.Outcome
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
}

// Load runs whatever is not yet stored, and returns the report.
func (a Audit) Load(ctx context.Context) (*Report, error) {
	model, err := a.Model.Load(ctx)
	if err != nil {
		return nil, err
	}
	if len(a.Budgets) == 0 {
		a.Budgets = []float64{0.01, 0.02, 0.05}
	}
	a.Budgets = slices.Compact(slices.Sorted(slices.Values(a.Budgets)))
	if largest := a.Budgets[len(a.Budgets)-1]; largest < attack.BudgetOf(1, model.Graph()) { // the report would call any model safe
		return nil, fmt.Errorf("audit: a budget of %v allows no flip among %d links: give a larger one", largest, model.Graph().NumLinks())
	}
	if a.Threat.Targets == nil {
		a.Threat.Targets = model.Graph().Split().Test
	}
	title := fmt.Sprintf("Robustness of %s on %s", gnn.Name(model.Model().Architecture()), model.Graph().Name())
	work := &auditor{Audit: a, Report: &Report{Title: title}, model: model, graph: model.Graph()}
	for _, section := range []func(context.Context) error{work.damage, work.fragileNodes, work.traces, work.transfer} {
		if err := section(ctx); err != nil {
			return nil, err
		}
	}
	work.heading("Provenance")
	work.say("Seed %d, backend %s. The graph's SHA-256 is %s.", work.Worst.Seed, work.Worst.Backend, work.graph.Checksum())
	return work.Report, nil
}

func (a *auditor) methods(budget float64) []attack.Method {
	const mostForPGD = 4000 // its time grows with the square
	methods := []attack.Method{attack.Search{Budget: budget}, attack.PRBCD{Budget: budget}, attack.GRBCD{Budget: budget}, attack.Rewire{Budget: budget}}
	if a.Attacks != nil {
		methods = a.Attacks(budget)
	} else if a.graph.NumNodes() <= mostForPGD {
		methods = slices.Insert(methods, 3, attack.Method(attack.PGD{Budget: budget}))
	}
	control := attack.Method(attack.DICE{Budget: budget})
	if slices.ContainsFunc(methods, func(m attack.Method) bool { return gnn.Name(m) == gnn.Name(control) }) {
		return methods
	}
	return append(slices.Clip(methods), control)
}

// attack runs a method under the threat, with the masks that it needs.
func (a *auditor) attack(ctx context.Context, method attack.Method, targets []int) (r run, err error) {
	masks := lab.Guides(a.Model, method, explain.GNNExplainer{TopK: 2}, targets)
	r.outcome = lab.Attack(a.Model, method, masks...).Under(a.Threat).Targets(targets...)
	r.Result, err = r.outcome.Load(ctx)
	return r, cmp.Or(err, ctx.Err()) // a search that was cut short would understate the damage
}

func (a *auditor) damage(ctx context.Context) error {
	var refused []string
	t := tidy.New("attack", "budget (% of links)", "MCR (%)")
	for _, budget := range a.Budgets {
		for _, method := range a.methods(budget) {
			r, err := a.attack(ctx, method, a.Threat.Targets)
			if errors.Is(err, attack.ErrTooManyFlips) || errors.Is(err, attack.ErrTooLarge) {
				refused = append(refused, fmt.Sprintf("Not run: %s at %.3g%% (%v).", gnn.Name(method), 100*budget, errors.Unwrap(err)))
				continue
			} else if err != nil {
				return err
			}
			r.budget = budget
			a.note(r, t)
		}
	}
	if a.Worst == nil {
		return fmt.Errorf("audit: no attack could run. %s", strings.Join(refused, " "))
	}
	w := a.Worst
	a.say("With %d flips (%.1f%% of the %d links), %s takes the misclassification rate (MCR) of %d targets from %.1f%% to %.1f%%. "+
		"That is the worst found here; a stronger attack may exist.", w.Flips.Total(), w.Share(), w.Links, w.Method, len(w.Targets), w.CleanMCR, w.MCR)
	a.say("The attacker knows the model, the features and the %s labels. Limits on the flips: %s. "+
		"Every MCR is against the true labels, and is computed afresh on the edited graph.", w.Labels, w.Limits)
	a.heading("Damage against budget")
	a.say("The model stays as it is. The random control is dice, which deletes links within a class and inserts links between classes.")
	a.draw(1, figure.Lines{Data: t, X: "budget (% of links)", Y: "MCR (%)", By: "attack"})
	a.table(t.With("budget", func(r tidy.Row) any { return fmt.Sprintf("%.3g%%", r.Float("budget (% of links)")) }).Pivot(tidy.By{"attack"}, tidy.By{"budget"}, "MCR (%)"))
	for _, reason := range refused {
		a.say("%s", reason)
	}
	return nil
}

func (a *auditor) note(r run, t *tidy.Table) {
	if i := slices.IndexFunc(a.largest, func(earlier run) bool { return earlier.Method == r.Method }); i >= 0 {
		a.largest[i] = r
	} else {
		a.largest = append(a.largest, r)
		t.Add(r.Method, 0.0, r.CleanMCR)
	}
	t.Add(r.Method, 100*r.budget, r.MCR)
	if a.Worst == nil || r.MCR > a.Worst.MCR {
		a.Worst = r.Result
	}
}
