package show

import (
	"slices"
	"strings"

	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/kernelext/tidy"
)

// Attack shows attacks' flips and damage, and then how they were scored.
func Attack(outcomes ...lab.Outcome) Shown {
	var runs lab.Sweep
	for _, o := range outcomes {
		runs.Add(o)
	}
	t := runs.Table()
	columns := []string{"attack", "important", "insertions", "deletions", "flips", "flips %", "EDR %", "clean MCR", "MCR"}
	var shared []string
	for _, name := range []string{"data", "model", "victim", "explainer", "targets", "labels", "limits", "evaluation", "seed", "backend"} {
		if values := t.GroupBy(name); len(values) > 1 {
			columns = slices.Insert(columns, slices.Index(columns, "important"), name)
		} else {
			shared = append(shared, name+": "+tidy.Format(values[0].Key[0]))
		}
	}
	shown := Table(t.Select(columns...))
	Text("MCR in %%; %s.", strings.Join(shared, "; "))
	return shown
}
