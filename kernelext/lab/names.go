package lab

import (
	"fmt"
	"slices"

	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

// named is a method's or a model's plain name, and what could be added to it.
type named struct {
	name     string
	settings []setting
}

func nameOf(method any) named { return named{gnn.Name(method), settingsOf(method)} }

// with returns the name with one more setting.
func (n named) with(name string, value any) named {
	n.settings = append(slices.Clip(n.settings), setting{name, plainText(value)})
	return n
}

// label returns the name, followed by the settings that are wanted.
func (n named) label(wanted func(setting) bool) string {
	label := n.name
	for _, s := range n.settings {
		if wanted(s) {
			label += ", " + s.name + " " + s.value
		}
	}
	return label
}

// Names returns a different label for each attack or explainer: its name, and the
// settings that differ from the defaults, as in "prbcd, loss ce". Labels that
// would still be alike are numbered.
func Names[Method any](methods ...Method) []string {
	labels := make([]string, len(methods))
	for i, method := range methods {
		labels[i] = nameOf(method).label(func(setting) bool { return true })
	}
	return numberNamesakes(labels)
}

// plainNames is Names without the settings.
func plainNames[Method any](methods []Method) (names []string) {
	for _, method := range methods {
		names = append(names, gnn.Name(method))
	}
	return numberNamesakes(names)
}

func numberNamesakes(labels []string) []string {
	namesakes := map[string]int{}
	for i := range labels {
		if namesakes[labels[i]]++; namesakes[labels[i]] > 1 {
			labels[i] = fmt.Sprintf("%s (%d)", labels[i], namesakes[labels[i]])
		}
	}
	return labels
}

// tellApart labels a column of a table. It adds only the settings that differ
// between namesakes in one group of rows, so a name stays plain, and can be
// looked up, where the table already tells its rows apart.
func tellApart(column []named, groups []string) []string {
	type namesakes struct{ name, group string }
	type option struct{ of, name string }
	first, varies := map[namesakes][]setting{}, map[option]bool{}
	for i, n := range column {
		earlier, seen := first[namesakes{n.name, groups[i]}]
		if !seen {
			first[namesakes{n.name, groups[i]}] = n.settings
			continue
		}
		for _, s := range slices.Concat(earlier, n.settings) {
			if !slices.Contains(earlier, s) || !slices.Contains(n.settings, s) {
				varies[option{n.name, s.name}] = true
			}
		}
	}
	labels := make([]string, len(column))
	for i, n := range column {
		labels[i] = n.label(func(s setting) bool { return varies[option{n.name, s.name}] })
	}
	return labels
}
