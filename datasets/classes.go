package datasets

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/gnnprobe/gnnprobe/internal/table"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// labelling is each node's label as it was written.
type labelling struct {
	names idIndex
	lines []int // where each name came first
	nodes []int // each node's name
}

func (l *labelling) add(name string, line int) {
	i, found := l.names.find(name)
	if !found {
		i, l.lines = l.names.add(name), append(l.lines, line)
	}
	l.nodes = append(l.nodes, i)
}

// isMissing reports whether text is a usual way to write that there is no value.
func isMissing(text string) bool {
	return slices.ContainsFunc([]string{"", "nan", "na", "n/a", "#n/a", "<na>", "null", "?"}, func(mark string) bool { return strings.EqualFold(text, mark) })
}

// setClasses numbers the classes in ascending order: as numbers if all are,
// and else as text.
func (d *draft) setClasses(l labelling) error {
	if len(l.names.ids) > maxClasses {
		return fmt.Errorf("there are %d different labels, over the limit of %d classes", len(l.names.ids), maxClasses)
	}
	names := slices.Clone(l.names.ids)
	for i, name := range names {
		if !d.Verbatim {
			names[i] = asWhole(name)
		}
	}
	lineOf := func(name string) int { return l.lines[slices.Index(names, name)] }
	distinct := slices.Compact(slices.Sorted(slices.Values(names)))
	marks, err := d.unlabelledAmong(distinct, lineOf)
	if err != nil {
		return err
	}
	d.Classes = slices.DeleteFunc(distinct, func(name string) bool { return slices.Contains(marks, name) })
	if err := d.checkClasses(lineOf); err != nil {
		return err
	}
	if allNumerals(d.Classes) {
		slices.SortStableFunc(d.Classes, func(a, b string) int { return cmp.Compare(valueOf(a), valueOf(b)) })
	}
	classOf := make([]int, len(names))
	for i, name := range names {
		classOf[i] = slices.Index(d.Classes, name) // a mark is not among them, and so gets -1
	}
	d.Labels = make([]int, len(l.nodes))
	for v, name := range l.nodes {
		d.Labels[v] = classOf[name]
	}
	d.noteClasses(listed(marks))
	return nil
}

func (d *draft) noteClasses(unlabelledAs string) {
	if len(d.Classes) > 0 {
		d.note("the classes are %s", listed(d.Classes))
	}
	count := 0
	for _, label := range d.Labels {
		if label == graphs.Unlabelled {
			count++
		}
	}
	if count > 0 {
		d.note("unlabelled nodes: %d, written as %s", count, unlabelledAs)
	}
}

var twoCapitals = regexp.MustCompile(`^[A-Z]{2}$`)

// unlabelledAmong returns those of the sorted labels that name no class.
func (d *draft) unlabelledAmong(labels []string, lineOf func(string) int) (marks []string, _ error) {
	explicit := d.Unlabelled != "" || d.Verbatim
	var others []string
	for _, name := range labels {
		if name == "" || name == d.Unlabelled || !explicit && isMissing(name) {
			marks = append(marks, name)
		} else {
			others = append(others, name)
		}
	}
	doubt := func(name string) error {
		return fmt.Errorf("line %d: the label %s could be a class or mean unlabelled: name it as the unlabelled one, or use the verbatim option", lineOf(name), name)
	}
	switch {
	case explicit:
	case slices.Contains(marks, "NA") && slices.ContainsFunc(others, twoCapitals.MatchString):
		return nil, doubt("NA")
	case slices.Equal(others, []string{"-1", "0", "1"}):
		return nil, doubt("-1")
	case len(others) > 2 && others[0] == "-1" && valueOf(others[1]) >= 0 && allNumerals(others):
		marks = append(marks, "-1")
	}
	return marks, nil
}

func (d *draft) checkClasses(lineOf func(string) int) error {
	fraction := slices.IndexFunc(d.Classes, func(name string) bool { return valueOf(name) != math.Trunc(valueOf(name)) })
	if !d.Verbatim && allNumerals(d.Classes) && fraction >= 0 {
		return fmt.Errorf("line %d: the label %s looks like a measurement, not a class: %s", lineOf(d.Classes[fraction]), d.Classes[fraction], verbatimHint)
	}
	return d.checkAlike("label", d.Classes, func(i int) int { return lineOf(d.Classes[i]) })
}

func allNumerals(texts []string) bool {
	return !slices.ContainsFunc(texts, func(text string) bool { return !isNumeral(text) })
}

func valueOf(numeral string) float64 {
	x, _ := table.Parse(numeral)
	return x
}
