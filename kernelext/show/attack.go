package show

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/kernelext/tidy"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

// The columns of a sweep that Attack shows: circumstances where they differ
// between the attacks, and measures where any attack has them.
var (
	circumstances = []string{
		"data", "model", "victim", "explainer", "targets", "labels", "limits", "evaluation", "seed", "backend",
	}
	measures = []string{
		"important", "insertions", "deletions", "flips", "flips %", "EDR %", "gamma", "clean MCR", "MCR", "changed %",
	}
)

// Attack shows attacks' flips and damage, and then how they were scored. If a
// model is no better than the majority class, that is said first.
func Attack(outcomes ...lab.Outcome) Shown {
	var runs lab.Sweep
	for _, o := range outcomes {
		runs.Add(o)
	}
	t := runs.Table()
	judged := t.Filter(func(r tidy.Row) bool { return r.Text("verdict") != "" })
	for _, useless := range judged.GroupBy("victim", "data", "verdict") {
		Text("%s on %s. %s Little damage to it is no sign of robustness.", useless.Key...)
	}
	columns, shared := []string{"attack"}, []string(nil)
	for _, name := range circumstances {
		if values := t.GroupBy(name); len(values) > 1 {
			columns = append(columns, name)
		} else {
			shared = append(shared, name+": "+tidy.Format(values[0].Key[0]))
		}
	}
	for _, name := range measures {
		if len(t.Floats(name)) > 0 {
			columns = append(columns, name)
		}
	}
	shown := Table(t.Unit("%", "clean MCR", "MCR").Unit("nodes", "important").Select(columns...).Caption(attackCaption(t)))
	Text("Scored with %s.", strings.Join(shared, "; "))
	errorsByClass(t, outcomes)
	return shown
}

func attackCaption(t *tidy.Table) string {
	caption := "Each attack's flips, and the share of its targets whose predicted class changed."
	if len(t.Floats("MCR")) > 0 {
		caption = "Each attack's flips, the targets' misclassification rate (MCR) before and after, " +
			"and the share of them whose predicted class changed."
	}
	if victims := slices.Max(t.Floats("victims")); victims > 1 {
		caption += fmt.Sprintf(" Poisoning gives the mean ± deviation over up to %g victims, "+
			"from seeds that the attacker never saw.", victims)
	}
	return caption
}

// errorsByClass shows a table for each set of attacks with the same clean scores.
func errorsByClass(t *tidy.Table, outcomes []lab.Outcome) {
	type damaged struct {
		first  tidy.Row
		names  []string
		scores []gnn.Scores
	}
	var tables []*damaged
	byCleanScores := map[string]*damaged{}
	for i, row := range t.Rows() {
		r := outcomes[i].Get()
		if len(r.Scores.Classes) < 2 {
			continue
		}
		clean := fmt.Sprint(r.CleanScores, r.Evaluation, row.Text("victim"), row.Text("data"))
		if byCleanScores[clean] == nil {
			byCleanScores[clean] = &damaged{row, []string{"clean"}, []gnn.Scores{r.CleanScores}}
			tables = append(tables, byCleanScores[clean])
		}
		d, name := byCleanScores[clean], row.Text("attack")
		if len(t.Where("attack", name).Rows()) > 1 {
			name += fmt.Sprintf(", row %d", i+1)
		}
		d.names, d.scores = append(d.names, name), append(d.scores, r.Scores)
	}
	for _, d := range tables {
		Table(lab.ScoreTable(d.names, d.scores...).Caption(fmt.Sprintf("The targets' errors by class: %s on %s, under %s.",
			d.first.Text("victim"), d.first.Text("data"), d.first.Text("evaluation"))))
	}
}
