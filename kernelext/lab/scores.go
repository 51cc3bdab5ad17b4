package lab

import (
	"fmt"
	"math"
	"slices"

	"github.com/gnnprobe/gnnprobe/kernelext/tidy"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

// Scores returns the model's scores on the test nodes, or on every labelled node
// if there are none. Their Verdict says if it is no better than the majority class.
func (m Model) Scores() gnn.Scores {
	g := m.data.Get()
	return m.Prediction().Scores(g, gnn.Judged(g))
}

// ScoreTable returns Scores as a table, with any verdict in its caption.
func (m Model) ScoreTable() *tidy.Table {
	s := m.Scores()
	caption := fmt.Sprintf("%s Errors of %s on %s, beside those of always answering the majority class.",
		s.Verdict(), m.name, m.data.Name())
	return ScoreTable([]string{"the model"}, s).Caption(caption)
}

// ScoreTable sets scores on the same nodes side by side, each in the column of
// its name, and then the majority's. It has a row for the error of each class, the
// MCR, the balanced error and, for two classes, the AUC. All are in percent.
func ScoreTable(names []string, scores ...gnn.Scores) *tidy.Table {
	columns := append(slices.Clone(names), "the majority class")
	t, first := tidy.New(slices.Concat([]string{"score", "nodes"}, columns)...), scores[0]
	add := func(name string, nodes int, of func(gnn.Scores) float64, majority float64) {
		row := []any{name, nodes}
		for _, s := range scores {
			row = append(row, of(s))
		}
		t.Add(append(row, majority)...)
	}
	for i, class := range first.Classes {
		majority := 100.0
		if class.Name == first.Majority {
			majority = 0
		}
		add("error on class "+class.Name, class.Nodes, func(s gnn.Scores) float64 { return s.Classes[i].Error }, majority)
	}
	if first.Nodes > 0 {
		add("MCR", first.Nodes, func(s gnn.Scores) float64 { return s.MCR }, first.MajorityMCR)
		add("balanced error", first.Nodes, func(s gnn.Scores) float64 { return s.BalancedError }, first.MajorityBalancedError())
	}
	if !math.IsNaN(first.AUC) {
		add("AUC (higher is better)", first.Nodes, func(s gnn.Scores) float64 { return 100 * s.AUC }, 50)
	}
	return t.Unit("%", columns...)
}
