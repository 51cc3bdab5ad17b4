package lab

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gnnprobe/gnnprobe/kernelext/tidy"
	"github.com/gnnprobe/gnnprobe/pkg/attack"
)

// Sweep is a list of attacks, run side by side into one tidy table. Fill it
// from loops over seeds and settings. The zero value is empty.
type Sweep struct {
	outcomes []Outcome
	settings [][]any
}

// Add lists an attack. Settings are pairs of a column's name and its value in
// this row, such as "gamma", 2.
func (s *Sweep) Add(o Outcome, settings ...any) {
	s.outcomes, s.settings = append(s.outcomes, o), append(s.settings, settings)
}

// Table is Load for a cell.
func (s *Sweep) Table() *tidy.Table {
	if len(s.outcomes) == 1 {
		s.outcomes[0].Get() // which outlasts an interrupt
	}
	return get(s.Load)
}

// Load runs the attacks that are not yet stored, and returns a row for each,
// in order. Beside the settings, the columns are data, model, seed, attack,
// explainer, labels, targets, limits, evaluation, victim, important, insertions,
// deletions, flips, flips %, EDR %, clean MCR, MCR, adapted MCR, seconds, backend,
// gamma, victims, changed %, clean balanced error, balanced error, clean AUC, AUC,
// majority MCR and verdict. A setting with one of those names takes its place.
//
// Under poisoning a rate is a tidy.Spread over the victims. Where two rows would
// differ in nothing else, the names of their attacks, explainers, models or victims
// say what does, as in "prbcd, loss ce".
func (s *Sweep) Load(ctx context.Context) (*tidy.Table, error) {
	if len(s.outcomes) == 0 {
		return nil, errors.New("lab: the sweep is empty")
	}
	runs := make([]sweptRun, len(s.outcomes))
	err := s.outcomes[0].model.data.Lab().Each(ctx, "Running attacks", len(runs), func(ctx context.Context, i int) (err error) {
		runs[i], err = s.outcomes[i].run(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}
	groups := make([]string, len(runs))
	for i, r := range runs {
		groups[i] = fmt.Sprintln(r.outcome.model.data.Name(), s.settings[i])
	}
	labels := func(name func(sweptRun) named) []string {
		var column []named
		for _, r := range runs {
			column = append(column, name(r))
		}
		return tellApart(column, groups)
	}
	attacks, explainers := labels(sweptRun.attack), labels(sweptRun.explainer)
	models, victims := labels(sweptRun.model), labels(sweptRun.victim)
	rows := make([]*tidy.Table, len(runs))
	for i, r := range runs {
		names := []any{"attack", attacks[i], "explainer", explainers[i], "model", models[i], "victim", victims[i]}
		if rows[i], err = withSettings(r.row(), append(names, s.settings[i]...)); err != nil {
			return nil, err
		}
	}
	return tidy.Concat(rows...), nil
}

func withSettings(row *tidy.Table, settings []any) (*tidy.Table, error) {
	for ; len(settings) > 0; settings = settings[2:] {
		name, isName := settings[0].(string)
		if !isName || len(settings) < 2 {
			return nil, fmt.Errorf("lab: a sweep's settings are pairs of a name and a value, not %v", settings)
		}
		row = row.Set(name, settings[1])
	}
	return row, nil
}

// sweptRun is an attack of a sweep that has run.
type sweptRun struct {
	*attack.Result
	outcome Outcome
	seconds float64 // of the attack alone
}

func (o Outcome) run(ctx context.Context) (sweptRun, error) {
	r, err := o.Load(ctx)
	if err != nil {
		return sweptRun{}, err
	}
	attacked, err := o.evasion().resolve(ctx)
	if err != nil {
		return sweptRun{}, err
	}
	return sweptRun{r, o, attacked.seconds}, nil
}

func (r sweptRun) attack() named { return named{r.Method, settingsOf(r.outcome.method)} }

func (r sweptRun) explainer() named {
	if len(r.outcome.guides) == 0 {
		return named{name: "none"}
	}
	return r.outcome.guides[0].name
}

func (r sweptRun) model() named {
	m := r.outcome.model
	return named{m.name, slices.Concat(settingsOf(m.known.Architecture), settingsOf(m.training))}
}

func (r sweptRun) victim() named {
	if r.outcome.victim == nil {
		return named{r.Victim, r.model().settings}
	}
	return named{r.Victim, settingsOf(r.outcome.victim)}
}

// row leaves the names empty, since they depend on the other rows.
func (r sweptRun) row() *tidy.Table {
	var (
		columns []string
		values  []any
	)
	add := func(column string, value any) { columns, values = append(columns, column), append(values, value) }
	rate := func(column string, measure func(attack.Damage) float64) { add(column, Rate(r.Result, measure)) }
	add("data", r.outcome.model.data.Name())
	add("model", nil)
	add("seed", int(r.outcome.seed))
	add("attack", nil)
	add("explainer", nil)
	add("labels", string(r.Labels))
	add("targets", len(r.Targets))
	add("limits", r.Limits.String())
	add("evaluation", string(r.Evaluation))
	add("victim", nil)
	add("important", r.Important)
	add("insertions", len(r.Flips.Insert))
	add("deletions", len(r.Flips.Delete))
	add("flips", r.Flips.Total())
	add("flips %", r.Share())
	add("EDR %", r.EDR())
	rate("clean MCR", func(d attack.Damage) float64 { return d.CleanMCR })
	rate("MCR", func(d attack.Damage) float64 { return d.MCR })
	add("adapted MCR", r.AdaptedMCR)
	add("seconds", r.seconds)
	add("backend", r.Backend)
	add("gamma", r.Gamma)
	add("victims", max(len(r.Victims), 1))
	rate("changed %", func(d attack.Damage) float64 { return d.Changed })
	rate("clean balanced error", func(d attack.Damage) float64 { return d.CleanScores.BalancedError })
	rate("balanced error", func(d attack.Damage) float64 { return d.Scores.BalancedError })
	add("clean AUC", r.CleanScores.AUC)
	add("AUC", r.Scores.AUC)
	add("majority MCR", r.Scores.MajorityMCR)
	add("verdict", r.Verdict)
	row := tidy.New(columns...)
	row.Add(values...)
	return row
}

// Rate returns a measure of an attack's damage as a table's cell: a number, or
// a tidy.Spread over several victims of poisoning.
func Rate(r *attack.Result, measure func(attack.Damage) float64) any {
	if sd := r.SD(measure); !math.IsNaN(sd) {
		return tidy.Spread{Mean: measure(r.Damage), SD: sd, N: len(r.Victims)}
	}
	return measure(r.Damage)
}
