package answers

import (
	"fmt"
	"slices"

	"github.com/gnnprobe/gnnprobe/kernelext/explorer"
	"github.com/gnnprobe/gnnprobe/kernelext/figure"
	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Words returns the answer's sentences and its table, in reading order. The first gives the class.
func (a Answer) Words() []explorer.Part {
	parts := []explorer.Part{
		{Text: a.verdict()}, a.links(), {Text: a.subgraph()}, {Text: a.counterfactual()}, {Text: a.faithfulness()},
	}
	return slices.DeleteFunc(parts, func(p explorer.Part) bool { return p.Text == nil && p.Table == nil })
}

func say(format string, args ...any) explorer.Text {
	return explorer.Text{{Text: fmt.Sprintf(format, args...)}}
}

// percent never rounds a probability to certainty.
func percent(p float32) string {
	switch {
	case p > 0.999:
		return ">99.9%"
	case p < 0.001:
		return "<0.1%"
	}
	return fmt.Sprintf("%.1f%%", 100*p)
}

func linksCounted(n int) string {
	if n == 1 {
		return "1 link"
	}
	return fmt.Sprint(n, " links")
}

func (a Answer) name(class int) string { return a.Why.Graph.ClassName(class) }

func (a Answer) node(v int) explorer.Span {
	return explorer.Span{Text: a.Why.Graph.ID(v), To: a.Why.Graph.ID(v)}
}

func (a Answer) link(e explain.Edge) explorer.Text {
	joint := " – "
	if a.Why.Graph.Directed() {
		joint = " → "
	}
	return explorer.Text{a.node(int(e.Source)), {Text: joint}, a.node(int(e.Target))}
}

func (a Answer) verdict() explorer.Text {
	g := a.Why.Graph
	confidence, truth, explained := ", with confidence "+percent(a.Confidence), "", ""
	if label := g.Labels()[a.Node]; label == a.Predicted {
		truth = " That is its true class."
	} else if label != graphs.Unlabelled {
		truth = fmt.Sprintf(" Its true class is %s.", a.name(label))
	}
	if a.Class != a.Predicted {
		confidence, explained = "", fmt.Sprintf(" What follows explains class %s%s.", a.name(a.Class), confidence)
	}
	return say("Node %s is put in class %s%s.%s%s", g.ID(a.Node), a.name(a.Predicted), confidence, truth, explained)
}

// links is the table of the links for and against. Those of a search have no weights, and get a sentence instead.
func (a Answer) links() explorer.Part {
	switch {
	case a.Search != nil:
		return explorer.Part{}
	case len(a.For)+len(a.Against) == 0:
		return explorer.Part{Text: say("%s gives no link a weight.", a.Why.Method)}
	}
	t := &explorer.Table{
		Caption: fmt.Sprintf("The strongest links for and against class %s, by %s.", a.name(a.Class), a.Why.Method),
		Columns: []string{"counts", "link", "weight", "confidence without it"},
	}
	add := func(side string, reasons []explain.Reason) {
		for _, r := range reasons {
			without := say("%s", percent(r.Without.Confidence))
			if r.Without.Predicted != a.Predicted {
				without = append(without, say(", put in class %s", a.name(r.Without.Predicted))...)
			}
			t.Rows = append(t.Rows, []explorer.Text{say("%s", side), a.link(r.Edge), say("%s", figure.Weight(r.Weight)), without})
		}
	}
	add("for", a.For)
	add("against", a.Against)
	if !a.Why.Mask.ByLink { // a mask of edges says how much a link matters, and not on which side
		t.Caption = fmt.Sprintf("The heaviest links for class %s, by %s. Its weights do not tell for from against.",
			a.name(a.Class), a.Why.Method)
		t.Columns = t.Columns[1:]
		for i, row := range t.Rows {
			t.Rows[i] = row[1:]
		}
	}
	return explorer.Part{Table: t}
}

func (a Answer) faithfulness() explorer.Text {
	if a.Deleted == 0 || a.Search != nil {
		return nil
	}
	outcome := "the node stays in class "
	if a.Without.Predicted != a.Predicted {
		outcome = "the node moves to class "
	}
	return say("Faithfulness: without the top %s, the confidence goes from %s to %s, and %s. "+
		"Without %s nearby, drawn at random, it is %s on average, and the class changes in %d of %d draws.",
		linksCounted(a.Deleted), percent(a.Confidence), percent(a.Without.Confidence), outcome+a.name(a.Without.Predicted),
		linksCounted(a.Deleted), percent(a.Control), a.ControlChanges, explain.ControlDraws)
}
