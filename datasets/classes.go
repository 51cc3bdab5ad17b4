package datasets

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/gnnprobe/gnnprobe/internal/table"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// setClasses takes each node's label, and numbers the classes in ascending order:
// as numbers if all are, and else as text. lines is nil if the file has none.
func (d *draft) setClasses(labels []string, lines []int) error {
	for v, label := range labels {
		if !d.Verbatim {
			labels[v] = table.Whole(label)
		}
	}
	where := func(label string) string {
		if lines == nil {
			return fmt.Sprint("node ", slices.Index(labels, label))
		}
		return fmt.Sprint("line ", lines[slices.Index(labels, label)])
	}
	names := distinct(labels)
	if len(names) > maxClasses {
		return fmt.Errorf("there are %d different labels, over the limit of %d classes", len(names), maxClasses)
	}
	classes, marks, doubtful := d.sortLabels(names)
	if doubtful != "" {
		return d.doubt("%s: the label %s could be a class or mean unlabelled: give File.Unlabelled=%[2]s",
			where(doubtful), doubtful)
	}
	if i, j, found := table.Alike(classes); found && !d.Verbatim {
		return d.doubt("%s: the label %q looks like %q on %s: mend it",
			where(classes[j]), classes[j], classes[i], where(classes[i]))
	}
	if !slices.ContainsFunc(classes, isWord) {
		if i := slices.IndexFunc(classes, isFraction); i >= 0 && !d.Verbatim {
			return d.doubt("%s: the label %s looks like a measurement, not a class: give File.LabelColumn",
				where(classes[i]), classes[i])
		}
		slices.SortStableFunc(classes, func(a, b string) int { return cmp.Compare(valueOf(a), valueOf(b)) })
	}
	d.Classes, d.Labels = classes, make([]int, len(labels))
	after := map[string]int{} // 1 + the class, so that a mark gets -1
	for class, name := range classes {
		after[name] = class + 1
	}
	for v, label := range labels {
		d.Labels[v] = after[label] - 1
	}
	d.noteClasses(listed(marks))
	return nil
}

var twoCapitals = regexp.MustCompile(`^[A-Z]{2}$`)

// sortLabels parts ascending labels into classes, and marks that mean unlabelled.
// It also returns a label that could be either, or "".
func (d *draft) sortLabels(labels []string) (classes, marks []string, doubtful string) {
	explicit := d.Unlabelled != "" || d.Verbatim
	for _, name := range labels {
		if name == "" || name == d.Unlabelled || !explicit && isMissing(name) {
			marks = append(marks, name)
		} else {
			classes = append(classes, name)
		}
	}
	switch {
	case explicit:
	case slices.Contains(marks, "NA") && slices.ContainsFunc(classes, twoCapitals.MatchString):
		doubtful = "NA"
	case slices.Equal(classes, []string{"-1", "0", "1"}):
		doubtful = "-1"
	case len(classes) > 2 && classes[0] == "-1" && valueOf(classes[1]) >= 0 && !slices.ContainsFunc(classes, isWord):
		classes, marks = classes[1:], append(marks, "-1")
	}
	return classes, marks, doubtful
}

func (d *draft) noteClasses(unlabelledAs string) {
	d.noteNames("the classes are", d.Classes)
	for _, label := range d.Labels {
		if label != graphs.Unlabelled {
			d.labelled++
		}
	}
	if count := len(d.Labels) - d.labelled; count > 0 {
		d.note("unlabelled nodes: %d, written as %s", count, unlabelledAs)
	}
}

func valueOf(numeral string) float64 {
	x, _ := table.Parse(numeral)
	return x
}
