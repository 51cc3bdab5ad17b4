package datasets

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/gnnprobe/gnnprobe/internal/table"
)

// offerColumns names the ends' columns, and offers the others. Each key of NetworkX's
// dictionaries counts as one.
func (e *edgeList) offerColumns() {
	layout, first := e.table.Layout(), e.table.First()
	all, offered := columnNames(&layout), edgeColumns{kind: "column"}
	e.EndNames = [2]string{all[e.ends[0]], all[e.ends[1]]}
	hasDictionaries := layout.Header == nil && len(first) > 0 && isDictionary(first[0][len(all)-1])
	for i, name := range all {
		if !slices.Contains(e.ends[:], i) && (i < len(all)-1 || !hasDictionaries) {
			offered.names = append(offered.names, name)
		}
	}
	switch {
	case e.weight >= 0:
		offered.weight, offered.hasWeights = all[e.weight], e.marks.Check(e.table.Separator) == nil
	case hasDictionaries:
		offered.names = append(offered.names, dictionaryKeys(first)...)
		if e.IgnoredWeights > 0 || slices.Contains(offered.names, "weight") {
			offered.names, offered.weight = distinct(append(offered.names, "weight")), "weight"
		}
	case e.byPlace && len(all) > 2:
		offered.weight = all[2]
	}
	dropped, snapshot := e.dropped, e.snapshot
	offered.read = func(names []string) (*frame, error) {
		f := newFrame(names)
		f.separator = layout.Separator
		return f, snapshot.withGraphText(func(text string) error { return f.addLinkRows(layout.On(text), dropped) })
	}
	e.offer(offered)
}

// addLinkRows fills f's columns from an edge list, but for the lines that gave no link.
func (f *frame) addLinkRows(t *table.Table, dropped []int) error {
	var places []int
	for _, c := range f.columns {
		places = append(places, slices.Index(columnNames(t), c.name))
	}
	return t.Each(func(row []string, line int) error {
		if _, isDropped := slices.BinarySearch(dropped, line); isDropped {
			return nil
		}
		f.addRow(line, func(i int) string {
			switch name := f.columns[i].name; {
			case places[i] >= 0:
				return row[places[i]]
			case name == "weight":
				return cmp.Or(dictionaryValue(row[len(row)-1], name), "1") // as in NetworkX
			default:
				return dictionaryValue(row[len(row)-1], name)
			}
		})
		return nil
	})
}

func isDictionary(cell string) bool { return strings.HasPrefix(cell, "{") }

// dictionaryValue reads what NetworkX writes after a link, as in {'weight': 2, 'kind': 'kin'}.
func dictionaryValue(cell, key string) string {
	_, value, _ := strings.Cut(cell, "'"+key+"': ")
	if strings.HasPrefix(value, "np.") { // NumPy 2 prints np.float64(0.5)
		_, value, _ = strings.Cut(value, "(")
	}
	ends := ",})"
	if strings.HasPrefix(value, "'") || strings.HasPrefix(value, `"`) {
		ends, value = value[:1], value[1:]
	}
	return value[:max(0, strings.IndexAny(value, ends))]
}

var dictionaryKey = regexp.MustCompile(`[{ ]'([^']+)': `)

// dictionaryKeys returns the keys in the last cells of some rows.
func dictionaryKeys(rows [][]string) (keys []string) {
	for _, row := range rows {
		if last := row[len(row)-1]; isDictionary(last) {
			for _, match := range dictionaryKey.FindAllStringSubmatch(last, -1) {
				keys = append(keys, strings.Clone(match[1]))
			}
		}
	}
	return distinct(keys)
}
