package table

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// sampleRows is how many rows show a table's layout. Comments do not count.
// Of long rows, a few are enough.
const sampleRows, sampleBytes, fewRows = 100, 1 << 16, 10

// separators are in the order in which they win a tie.
const separators = "\t;,|" + string(spaces)

// sampled is a row that is not empty, under one choice of separator.
type sampled struct {
	line     string
	fields   []string
	from, to position
}

// head returns the start of the text, up to where the sample ends.
func head(text string) string {
	end, rows := 0, 0
	for line := range strings.Lines(text) {
		if end += len(line); !isComment(line) && strings.TrimSpace(line) != "" {
			rows++
		}
		if rows == sampleRows || rows >= fewRows && end > sampleBytes || end > maxLineBytes {
			break
		}
	}
	return text[:end]
}

// sample returns the rows, and the comment just above the first of them.
func sample(text string, separator byte) (rows []sampled, comment sampled) {
	for s := newScanner(text, separator, position{}); !s.done(); {
		from := s.position
		line, fields, err := s.next()
		switch {
		case isComment(line) && rows == nil && err == nil:
			comment = sampled{line: line, from: from, to: s.position}
		case !isComment(line) && (err != nil || filled(fields) > 0):
			rows = append(rows, sampled{line, slices.Clone(fields), from, s.position})
		}
	}
	if len(rows) > 1 && lacksRowNames(rows[0], rows[1]) {
		rows[0].fields = slices.Insert(rows[0].fields, 0, "")
	}
	comment.fields = newScanner("", separator, position{}).split(strings.TrimLeft(comment.line, commentMarks+" "))
	return rows, comment
}

// lacksRowNames recognises R's write.table, which quotes all names, and gives
// the column of row names no place in the header.
func lacksRowNames(header, row sampled) bool {
	return len(row.fields) == len(header.fields)+1 && strings.HasPrefix(row.line, `"`) &&
		strings.Count(header.line, `"`) == 2*len(header.fields)
}

// findHeader takes the first header that is as wide as the row below it, since
// a title may hold the columns' names too. Failing that it takes any, and last
// of all one in a comment, where NumPy and SNAP write theirs.
func (t *Table) findHeader(text string, isHeader func([]string) bool) (err error) {
	const confirmed, unconfirmed, commented, none = 0, 1, 2, 3
	best := none
	for _, separator := range []byte(separators) {
		rows, comment := sample(text, separator)
		consider := func(row sampled, below []sampled, rank, otherwise int) {
			names := slices.Clone(row.fields[:filled(row.fields)])
			if len(names) > 0 && IsMarked(row.line) && len(names[0]) > 1 {
				names[0] = strings.TrimLeft(names[0], commentMarks)
			}
			if len(below) > 0 && !fits(below[0].fields, len(names), len(names)) {
				rank = otherwise
			}
			if (rank < best || rank == best && row.to.lines < t.Line) && rank != none && isHeader(names) {
				best, t.Separator, t.Title = rank, separator, max(len(rows)-len(below)-1, 0)
				t.setHeader(names, row.to)
				err = checkTitle(rows[:t.Title], row, len(names))
			}
		}
		for i, row := range rows {
			consider(row, rows[i+1:], confirmed, unconfirmed)
		}
		consider(comment, rows, commented, none)
	}
	return err
}

// checkTitle refuses to skip what looks like the table's own rows.
func checkTitle(title []sampled, header sampled, width int) error {
	const tooMany = 3
	if len(title) < tooMany || width == 1 || title[len(title)-1].to != header.from ||
		slices.ContainsFunc(title[len(title)-tooMany:], func(row sampled) bool { return filled(row.fields) != width || IsMarked(row.line) }) {
		return nil
	}
	return fmt.Errorf("line %d looks like a header, but the lines above it look like rows: put a header first, or an empty line above this one", header.to.lines)
}

var decimalComma = regexp.MustCompile(`^(\S+ +){2,}[-+]?\d+,\d+( +\S+)*$`)

// findColumns lays out a table without a header, by the separator that gives
// the most rows one width.
func (t *Table) findColumns(text string) {
	most := -1
	var chosen []sampled
	for _, separator := range []byte(separators) {
		rows, _ := sample(text, separator)
		width, count := commonWidth(rows, separator)
		if count > most {
			most, chosen, t.Separator, t.Width, t.needed = count, rows, separator, width, width
		}
	}
	// A title is prose of another width, set apart by an empty row or by
	// standing above numbers. Anything else is a ragged row.
	first := slices.IndexFunc(chosen, func(row sampled) bool { return filled(row.fields) == t.Width })
	if first > 0 && !slices.ContainsFunc(chosen[:first], startsWithDigit) &&
		(startsWithDigit(chosen[first]) || chosen[first].from != chosen[first-1].to) {
		t.Title, t.start = first, chosen[first].from
	}
	t.sample = slices.DeleteFunc(chosen[t.Title:], func(row sampled) bool { return !fits(row.fields, t.Width, t.Width) })
	if len(t.sample) > 0 && t.sample[0].fields[0] == "" { // pandas and R leave their index unnamed
		t.PromoteFirst()
	}
}

// commonWidth returns the width above 1 that the most rows have, and how many do.
func commonWidth(rows []sampled, separator byte) (width, count int) {
	width = 1
	counts := map[int]int{}
	for _, row := range rows {
		_, attributes := cutAttributes(row.line, spaces)
		if separator == ',' && (attributes != "" || decimalComma.MatchString(row.line)) {
			continue
		}
		if w := filled(row.fields); w > 1 {
			if counts[w]++; counts[w] > count {
				width, count = w, counts[w]
			}
		}
	}
	// A row whose last cells are empty, as an unlabelled node's are, has that width too.
	for _, row := range rows {
		if w := filled(row.fields); w > 1 && w < width && width <= len(row.fields) {
			count++
		}
	}
	return width, count
}

func startsWithDigit(row sampled) bool {
	return strings.IndexFunc(strings.TrimLeft(row.line, `" `), unicode.IsDigit) == 0
}
