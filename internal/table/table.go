// Package table reads delimited text as people and spreadsheets save it.
package table

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Table is delimited text whose layout has been found. Its fields come without
// the spaces around them, and in Unicode's composed form, NFC.
type Table struct {
	// Header is nil if there is none. Line is its line, counted from 1.
	Header []string
	Line   int
	// Separator is a space for any run of spaces and tabs.
	Separator byte
	// Width is the number of columns.
	Width int
	// Title is the number of rows skipped above the table, and Comments the
	// number of comment lines that Each has skipped within it.
	Title, Comments int

	text   string
	start  position
	sample []sampled
	needed int // the fewest fields that a row may have
}

// Open finds the separator of what Decode returned. The header is the row that
// isHeader accepts, or else a first row that starts with an empty field.
func Open(text string, isHeader func(names []string) bool) (*Table, error) {
	t := &Table{text: text}
	err := t.findHeader(head(text), isHeader)
	if t.Header == nil {
		t.findColumns(head(text))
	}
	return t, err
}

func (t *Table) setHeader(names []string, end position) {
	t.Header, t.Line, t.start, t.Width, t.needed = names, end.lines, end, len(names), len(names)
}

// First returns the first rows of a table without a header: up to 100.
func (t *Table) First() (rows [][]string) {
	for _, row := range t.sample {
		rows = append(rows, row.fields[:t.Width])
	}
	return rows
}

// Layout returns the table without its text, which then need not stay in memory.
func (t *Table) Layout() Table {
	layout := *t
	layout.text, layout.sample, layout.Header = "", nil, nil
	for _, name := range t.Header {
		layout.Header = append(layout.Header, strings.Clone(name))
	}
	return layout
}

// On gives a Layout the same text again.
func (t Table) On(text string) *Table {
	t.text = text
	return &t
}

// PromoteFirst makes the first row the header.
func (t *Table) PromoteFirst() { t.setHeader(t.sample[0].fields[:t.Width], t.sample[0].to) }

// Each calls visit with each row, which is valid during the call, and puts the
// line into any error. It skips empty rows and comments. A line that starts
// with # or % is a comment if a space follows, or if it could not be a row.
func (t *Table) Each(visit func(row []string, line int) error) error {
	seen := map[string]bool{}
	for _, name := range t.Header {
		if seen[name] && name != "" && t.Width > 2 { // Geom-GCN calls both ends of a link node_id
			return fmt.Errorf("line %d: two columns are named %q", t.Line, name)
		}
		seen[name] = true
	}
	for s := newScanner(t.text, t.Separator, t.start); !s.done(); {
		number := s.lines + 1
		line, row, err := s.next()
		whole := err == nil && fits(row, t.needed, t.Width)
		switch {
		case IsMarked(line) && (isComment(line) || !whole || filled(row) == 1 && t.Width > 1):
			t.Comments++
		case err != nil:
			return fmt.Errorf("line %d: %w", number, err)
		case filled(row) == 0:
		case !whole && t.Header == nil:
			return fmt.Errorf("line %d has %d fields, but most rows have %d", number, len(row), t.Width)
		case !whole:
			return fmt.Errorf("line %d has %d fields, but the header has %d", number, len(row), t.Width)
		default:
			if err := visit(row[:min(len(row), t.Width)], number); err != nil {
				return fmt.Errorf("line %d: %w", number, err)
			}
		}
	}
	return nil
}

// fits refuses a surplus field, which may be the half of a number after its decimal comma.
func fits(row []string, needed, width int) bool { return len(row) >= needed && filled(row) <= width }

var withoutPunctuation = strings.NewReplacer(" ", "", "_", "", "-", "", ".", "")

// neo4jRole matches a column such as personId:ID(Person).
var neo4jRole = regexp.MustCompile(`^.*:(ID|START_ID|END_ID|LABEL)(\(.*\))?$`)

// Key returns a column's name without its letter case and what parts its words.
// For a column in Neo4j's form, it is the column's role.
func Key(name string) string {
	if strings.Contains(name, ":") {
		name = neo4jRole.ReplaceAllString(name, "$1")
	}
	return strings.ToLower(withoutPunctuation.Replace(AsRead(name)))
}

// Find returns the place of the first of the names that the header has, or -1.
// A column spelt exactly so comes before one with the same Key.
func Find(header []string, names ...string) int {
	for _, name := range names {
		if i := slices.Index(header, name); i >= 0 {
			return i
		}
		key := Key(name)
		if i := slices.IndexFunc(header, func(column string) bool { return len(column) >= len(key) && Key(column) == key }); i >= 0 {
			return i
		}
	}
	return -1
}
