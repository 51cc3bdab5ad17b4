package figure

import (
	"fmt"
	"strings"

	"github.com/gnnprobe/gnnprobe/pkg/explain"
)

// This file has the words above an Explanation.

// title passes the names of the node and the classes through fit, which may shorten them.
func (e Explanation) title(fit func(name string) string) string {
	title := strings.TrimSpace(e.Title + "\n" + e.heading(fit))
	if note := e.note(); note != "" {
		title += "\n(" + note + ")"
	}
	return title
}

func (e Explanation) heading(fit func(name string) string) string {
	name := func(class int) string { return fit(e.Graph.ClassName(class)) }
	node, class, s := fit(e.Graph.ID(e.Mask.Node)), name(e.Mask.Class), e.Mask.Search
	isPredicted, isFound := e.Predicted == nil || *e.Predicted == e.Mask.Class, s != nil && s.Finding == explain.Found
	switch {
	case isFound && s.Then.Predicted != e.Mask.Class:
		return fmt.Sprintf("What moves node %s from class %s to class %s", node, class, name(s.Then.Predicted))
	case isFound && e.isCounterfactual():
		return fmt.Sprintf("What moves node %s into class %s", node, class)
	case isFound && e.Method == explain.Subgraph{}.String():
		return fmt.Sprintf("What is enough to put node %s in class %s", node, class)
	case isFound:
		return fmt.Sprintf("The links found for node %s and class %s", node, class)
	case e.isCounterfactual() && isPredicted:
		return fmt.Sprintf("No counterfactual for node %s, in class %s", node, class)
	case e.isCounterfactual():
		return fmt.Sprintf("No counterfactual puts node %s in class %s", node, class)
	case !isPredicted:
		return fmt.Sprintf("What speaks for class %s at node %s, which is put in class %s", class, node, name(*e.Predicted))
	}
	return fmt.Sprintf("Why node %s is put in class %s", node, class)
}

// note says what the picture leaves out, or why it has no edges. It may be empty.
func (e Explanation) note() string {
	m, most := e.Mask, e.most()
	switch isLone := len(m.Edges) == 0 && e.Graph.Degree(m.Node) == 0; {
	case isLone && e.Graph.Directed():
		return "no edge leads to it"
	case isLone:
		return "it has no links"
	case m.Search != nil && m.Search.Finding != explain.Found:
		return string(m.Search.Finding)
	case m.Search != nil && len(m.Edges) > most:
		return fmt.Sprintf("%d of the %d links found; %s", most, len(m.Edges), Minimality(*m.Search))
	case m.Search != nil:
		return Minimality(*m.Search)
	case len(m.Edges) == 0 && m.ByLink:
		return "no link has a weight"
	case len(m.Edges) == 0:
		return "its mask has no edges"
	case !m.ByLink && len(m.Edges) > most:
		return fmt.Sprintf("top %d of %d edges", most, len(m.Edges))
	}
	return e.noteOnSides()
}

func (e Explanation) noteOnSides() string {
	pro, con, most := len(e.Mask.For()), len(e.Mask.Against()), e.most()
	switch {
	case !e.Mask.ByLink || max(pro, con) <= most:
		return ""
	case con == 0:
		return fmt.Sprintf("top %d of %d links", most, pro)
	}
	return fmt.Sprintf("top %d of %d links for, and %d of %d against", min(pro, most), pro, min(con, most), con)
}

// Minimality says in a few words whether fewer links than a search found might do.
func Minimality(s explain.Search) string {
	if s.Proved {
		return "proved minimal"
	}
	return "not proved minimal"
}
