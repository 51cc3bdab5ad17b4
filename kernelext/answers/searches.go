package answers

import (
	"slices"

	"github.com/gnnprobe/gnnprobe/kernelext/explorer"
	"github.com/gnnprobe/gnnprobe/kernelext/figure"
	"github.com/gnnprobe/gnnprobe/pkg/explain"
)

// This file says in words how a search for the fewest links ended.

func (a Answer) counterfactual() explorer.Text {
	if a.Counterfactual == nil {
		return nil
	}
	edges, s := a.Counterfactual.Mask.Edges, *a.Counterfactual.Mask.Search
	switch s.Finding {
	case explain.Found:
		return slices.Concat(
			say("Counterfactual (%s, %s): ", linksCounted(len(edges)), figure.Minimality(s)), a.editsInWords(),
			say(". The node is then put in class %s, and class %s has confidence %s.",
				a.name(s.Then.Predicted), a.name(a.Class), percent(s.Then.Confidence)))
	case explain.FeaturesDecide:
		return say("No counterfactual: %s. It is put in class %s without any link too. %s", s.Finding, a.name(a.Predicted), absence(s))
	}
	return say("No counterfactual: %s. %s", s.Finding, absence(s))
}

func (a Answer) subgraph() explorer.Text {
	if a.Search == nil || a.isCounterfactual() {
		return nil
	}
	edges, s := a.Why.Mask.Edges, *a.Search
	switch s.Finding {
	case explain.Found:
		return slices.Concat(
			say("%s (%s, %s): ", a.Why.Method, linksCounted(len(edges)), figure.Minimality(s)), a.list(edges),
			say(". With no other link, class %s has confidence %s.", a.name(a.Class), percent(s.Then.Confidence)))
	case explain.FeaturesDecide:
		return say("%s: %s. It needs no link for class %s.", a.Why.Method, s.Finding, a.name(a.Class))
	}
	return say("%s: %s. %s", a.Why.Method, s.Finding, absence(s))
}

func absence(s explain.Search) string {
	if s.Proved {
		return "It is proved that there is none among the edits allowed."
	}
	return "It is not proved that there is none."
}

// Edits returns the links that the counterfactual deletes, and those that it inserts.
func (a Answer) Edits() (deletions, insertions []explain.Edge) {
	if a.Counterfactual == nil {
		return nil, nil
	}
	for _, e := range a.Counterfactual.Mask.Edges {
		if a.Why.Graph.Linked(int(e.Source), int(e.Target)) {
			deletions = append(deletions, e)
		} else {
			insertions = append(insertions, e)
		}
	}
	return deletions, insertions
}

func (a Answer) editsInWords() explorer.Text {
	deletions, insertions := a.Edits()
	switch {
	case insertions == nil:
		return append(say("delete "), a.list(deletions)...)
	case deletions == nil:
		return append(say("insert "), a.list(insertions)...)
	}
	return slices.Concat(say("delete "), a.list(deletions), say("; insert "), a.list(insertions))
}

func (a Answer) list(edges []explain.Edge) (text explorer.Text) {
	const most = 12
	for i, e := range edges {
		if i == most {
			return append(text, say(" and %d more", len(edges)-most)...)
		}
		if i > 0 {
			text = append(text, say(", ")...)
		}
		text = append(text, a.link(e)...)
	}
	return text
}
