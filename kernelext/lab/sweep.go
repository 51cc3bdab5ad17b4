package lab

import (
	"context"
	"errors"
	"fmt"

	"github.com/gnnprobe/gnnprobe/kernelext/tidy"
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
// deletions, flips, flips %, EDR %, clean MCR, MCR, adapted MCR, seconds and
// backend. A setting with one of those names takes its place.
func (s *Sweep) Load(ctx context.Context) (*tidy.Table, error) {
	if len(s.outcomes) == 0 {
		return nil, errors.New("lab: the sweep is empty")
	}
	rows := make([]*tidy.Table, len(s.outcomes))
	err := s.outcomes[0].model.data.Lab().Each(ctx, "Running attacks", len(rows), func(ctx context.Context, i int) (err error) {
		rows[i], err = s.outcomes[i].row(ctx, s.settings[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	return tidy.Concat(rows...), nil
}

func (o Outcome) row(ctx context.Context, settings []any) (*tidy.Table, error) {
	r, err := o.Load(ctx)
	if err != nil {
		return nil, err
	}
	attacked, err := o.evasion().resolve(ctx)
	if err != nil {
		return nil, err
	}
	explainer := "none"
	if len(o.guides) > 0 {
		explainer = o.guides[0].name
	}
	row := tidy.New("data", "model", "seed", "attack", "explainer", "labels", "targets", "limits", "evaluation", "victim", "important",
		"insertions", "deletions", "flips", "flips %", "EDR %", "clean MCR", "MCR", "adapted MCR", "seconds", "backend")
	row.Add(o.model.data.Name(), o.model.name, int(o.seed), r.Method, explainer, string(r.Labels), len(r.Targets), r.Limits.String(), string(r.Evaluation), r.Victim, r.Important,
		len(r.Flips.Insert), len(r.Flips.Delete), r.Flips.Total(), r.Share(), r.EDR(), r.CleanMCR, r.MCR, r.AdaptedMCR, attacked.seconds, r.Backend)
	for ; len(settings) > 0; settings = settings[2:] {
		name, named := settings[0].(string)
		if !named || len(settings) < 2 {
			return nil, fmt.Errorf("lab: a sweep's settings are pairs of a name and a value, not %v", settings)
		}
		row = row.Set(name, settings[1])
	}
	return row, nil
}
