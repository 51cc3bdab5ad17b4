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
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// harm ranks attacks: by the MCR or, without true labels, by the classes changed.
func harm(d attack.Damage) float64 {
	if d.Labelled() {
		return d.MCR
	}
	return d.Changed
}

// cleanHarm is harm before the attack.
func cleanHarm(d attack.Damage) float64 {
	if d.Labelled() {
		return d.CleanMCR
	}
	return 0
}

func (a *auditor) harmName() string {
	if a.Worst.Labelled() {
		return "MCR"
	}
	return "share of targets whose class changed"
}

func (a *auditor) damage(ctx context.Context) error {
	runs, refused, err := a.attackAll(ctx)
	if err != nil {
		return err
	}
	if len(runs) == 0 {
		return fmt.Errorf("audit: no attack could run. %s", strings.Join(refused, " "))
	}
	a.worst = slices.MaxFunc(runs, func(r, s run) int { return cmp.Compare(harm(r.Damage), harm(s.Damage)) })
	a.Worst = a.worst.Result
	a.summary()

	const budget = "budget (% of links)"
	t := tidy.New("attack", budget, "budget", "harm")
	for _, r := range runs {
		if i := slices.IndexFunc(a.largest, func(earlier run) bool { return earlier.label == r.label }); i >= 0 {
			a.largest[i] = r
		} else {
			a.largest = append(a.largest, r)
			t.Add(r.label, 0.0, "0%", cleanHarm(r.Damage))
		}
		t.Add(r.label, 100*r.budget, fmt.Sprintf("%.6g%%", 100*r.budget), harm(r.Damage))
	}
	a.heading("Damage against budget")
	a.say("The model stays as it is. The random control is dice, " +
		"which deletes links within a class and inserts links between classes.")
	a.draw(1, figure.Lines{Data: t, X: budget, Y: "harm", By: "attack", YLabel: a.harmName() + " (%)"})
	a.table(t.Pivot(tidy.By{"attack"}, tidy.By{"budget"}, "harm"),
		fmt.Sprintf("The %s, in %%, for each budget as a share of the links.", a.harmName()))
	for _, reason := range refused {
		a.say("%s", reason)
	}
	return nil
}

// attackAll runs each attack at each budget, and says which the graph cannot take.
func (a *auditor) attackAll(ctx context.Context) (runs []run, refused []string, _ error) {
	for _, budget := range a.Budgets {
		methods := a.methods(budget)
		for i, label := range lab.Names(methods...) {
			r, err := a.attack(ctx, methods[i], a.Threat)
			if errors.Is(err, attack.ErrTooManyFlips) || errors.Is(err, attack.ErrTooLarge) {
				refused = append(refused, fmt.Sprintf("Not run: %s at %.3g%% (%v).", label, 100*budget, errors.Unwrap(err)))
				continue
			} else if err != nil {
				return nil, nil, err
			}
			r.label, r.budget = label, budget
			runs = append(runs, r)
		}
	}
	return runs, refused, nil
}

// summary opens the report.
func (a *auditor) summary() {
	w := a.worst
	if w.Verdict != "" {
		a.say("Verdict: %s Little damage to it is no sign of robustness, so mend the model before you read on.", w.Verdict)
	}
	effect := fmt.Sprintf("changes the predicted class of %.1f%% of %d targets", w.Changed, len(w.Targets))
	scoring := "No target has a true label, so there is no misclassification rate."
	if w.Labelled() {
		effect += fmt.Sprintf(", and takes their misclassification rate (MCR) from %.1f%% to %.1f%%", w.CleanMCR, w.MCR)
		scoring = "Every MCR is against the true labels, and is computed afresh on the edited graph."
	}
	a.say("With %d flips (%.1f%% of the %d links), %s %s. That is the worst found here; a stronger attack may exist.",
		w.Flips.Total(), w.Share(), w.Links, w.label, effect)
	a.say("The attacker knows the model, the features and the %s labels. Limits on the flips: %s. %s",
		w.Labels, w.Limits, scoring)
	a.explainFlips()
	if w.Labelled() {
		a.table(lab.ScoreTable([]string{"clean", "after " + w.label}, w.CleanScores, w.Scores),
			"The targets' errors by class before and after that attack, beside those of always answering the majority class.")
	}
}

// explainFlips says what a flip is, where the graph has more than plain links.
func (a *auditor) explainFlips() {
	g, sentences := a.graph, []string{}
	if g.Directed() {
		sentences = append(sentences, "The graph is directed, so a link leads one way, and its reverse is another link. "+
			"A node's degree counts the links into it and those out of it.")
	}
	if g.HasRepeats() {
		sentences = append(sentences, "Repeated edges are one link, and deleting it removes them all.")
	}
	if g.NumSelfLoops() > 0 {
		sentences = append(sentences, "Self-loops are not links, and are never flipped.")
	}
	if g.Reading().Weighted {
		sentences = append(sentences, fmt.Sprintf("An inserted link has the median weight, %.4g.", g.Weight(graphs.Absent)))
	}
	if g.Reading().Attributed {
		sentences = append(sentences, "An inserted link has the attributes of the edge that is nearest to their medians.")
	}
	if len(sentences) > 0 {
		a.say("%s", strings.Join(sentences, " "))
	}
}
