package datasets

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"

	"github.com/gnnprobe/gnnprobe/internal/table"
)

func (d *draft) note(format string, args ...any) {
	d.Notes = append(d.Notes, fmt.Sprintf(format, args...))
}

// listed quotes the first few names.
func listed(names []string) string {
	const most = 12
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, fmt.Sprintf("%.80q", name))
	}
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), len(names)-most)
	}
	return strings.Join(quoted, ", ")
}

// columnNames returns the header, with a column's number where it has no name.
func columnNames(t *table.Table) []string {
	names := make([]string, t.Width)
	copy(names, t.Header)
	for i, name := range names {
		if name == "" {
			names[i] = fmt.Sprint(i + 1)
		}
	}
	return names
}

func (d *draft) noteLayout(path string, t *table.Table) {
	parts := []string{"no header"}
	if t.Header != nil {
		parts[0] = fmt.Sprintf("a header on line %d", t.Line)
	}
	if t.Title > 0 {
		parts = append(parts, fmt.Sprintf("rows skipped above the table: %d", t.Title))
	}
	if t.Comments > 0 {
		parts = append(parts, fmt.Sprintf("comments skipped: %d", t.Comments))
	}
	d.note("%s has %s", filepath.Base(path), strings.Join(parts, "; "))
}

// weightRange sums up the weights that a graph cannot keep.
type weightRange struct {
	zeros, others int // others are neither 0 nor 1
	low, high     float64
}

// isLink notes a weight. One of 0 is no link, whatever the others mean.
func (w *weightRange) isLink(weight float64) bool {
	switch {
	case weight == 0:
		w.zeros++
	case weight == 1:
	case w.others == 0:
		w.others, w.low, w.high = 1, weight, weight
	default:
		w.others, w.low, w.high = w.others+1, math.Min(w.low, weight), math.Max(w.high, weight)
	}
	return weight != 0
}

func (d *draft) noteWeights(w weightRange) {
	if d.IgnoredWeights = w.others; w.others > 0 {
		d.note("weights are ignored: each link counts as 1, though %d weigh from %g to %g", w.others, w.low, w.high)
	}
	if w.zeros > 0 {
		d.note("links of weight 0 are dropped: %d", w.zeros)
	}
}
