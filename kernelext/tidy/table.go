// Package tidy has tables with a row for each observation and a column for each
// variable, and writes them as HTML, Markdown, LaTeX and CSV.
//
// Methods other than Add return a new table. A misspelt column's name panics
// with the names that there are, which fails a cell loudly.
package tidy

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
)

// Table holds numbers, text and Spreads. A missing value is nil or NaN.
type Table struct {
	caption string
	headers []header
	rows    [][]any
	keys    int // how many leading columns name a row; a repeated name is shown once
}

// header describes a column.
type header struct {
	path    []string // its groups, the outermost first, and then its name
	unit    string
	measure string // what it holds; Pivot makes many columns of one measure
}

func newHeader(name string) header { return header{path: []string{name}, measure: name} }

func (h header) name() string { return strings.Join(h.path, " / ") }

// New returns a table with the given columns and no rows.
func New(columns ...string) *Table {
	t := &Table{}
	for _, name := range columns {
		t.headers = append(t.headers, newHeader(name))
	}
	return t
}

// withRows returns a table like t that has other rows.
func (t *Table) withRows(rows [][]any) *Table {
	return &Table{caption: t.caption, headers: slices.Clone(t.headers), rows: slices.Clip(rows), keys: t.keys}
}

// Add appends a row, with a value for each column.
func (t *Table) Add(values ...any) {
	if len(values) != len(t.headers) {
		panic(fmt.Errorf("tidy: %d values for the columns %q", len(values), t.Columns()))
	}
	t.rows = append(t.rows, slices.Clone(values))
}

// Columns returns the columns' names, each after its groups and " / ".
func (t *Table) Columns() []string {
	names := make([]string, len(t.headers))
	for i, h := range t.headers {
		names[i] = h.name()
	}
	return names
}

func (t *Table) find(column string) int {
	return slices.IndexFunc(t.headers, func(h header) bool { return h.name() == column })
}

func (t *Table) index(column string) int {
	i := t.find(column)
	if i < 0 {
		panic(fmt.Errorf("tidy: there is no column %q among %q", column, t.Columns()))
	}
	return i
}

// Row is one observation.
type Row struct {
	table  *Table
	values []any
}

// Rows returns the rows, in order.
func (t *Table) Rows() []Row {
	rows := make([]Row, len(t.rows))
	for i, values := range t.rows {
		rows[i] = Row{t, values}
	}
	return rows
}

// Value returns the row's value in a column.
func (r Row) Value(column string) any { return r.values[r.table.index(column)] }

// Text returns that value as a table shows it.
func (r Row) Text(column string) string { return Format(r.Value(column)) }

// Float returns that value as a number: the mean of a Spread, and NaN if it is missing.
func (r Row) Float(column string) float64 {
	value := r.Value(column)
	x, isNumber := number(value)
	if !isNumber && value != nil {
		panic(fmt.Errorf("tidy: column %q holds %q, which is not a number", column, Format(value)))
	}
	return x
}

func number(value any) (x float64, isNumber bool) {
	switch v := reflect.ValueOf(value); {
	case v.CanInt():
		return float64(v.Int()), true
	case v.CanUint():
		return float64(v.Uint()), true
	case v.CanFloat():
		return v.Float(), true
	}
	if s, isSpread := value.(Spread); isSpread {
		return s.Mean, true
	}
	return math.NaN(), false
}

// same compares numbers by value whatever their types, and the rest as text.
func same(a, b any) bool {
	x, isNumber := number(a)
	if y, alsoNumber := number(b); isNumber && alsoNumber {
		return x == y || math.IsNaN(x) && math.IsNaN(y)
	}
	return Format(a) == Format(b)
}

// Filter returns the rows for which keep is true.
func (t *Table) Filter(keep func(Row) bool) *Table {
	kept := t.withRows(nil)
	for _, row := range t.Rows() {
		if keep(row) {
			kept.rows = append(kept.rows, row.values)
		}
	}
	return kept
}

// Where returns the rows that have one of the values in a column.
func (t *Table) Where(column string, values ...any) *Table {
	i := t.index(column)
	return t.Filter(func(r Row) bool {
		return slices.ContainsFunc(values, func(value any) bool { return same(r.values[i], value) })
	})
}

// Head returns the first n rows, or all if there are fewer.
func (t *Table) Head(n int) *Table { return t.withRows(t.rows[:min(max(n, 0), len(t.rows))]) }

// With returns the table with a column added or replaced.
func (t *Table) With(column string, value func(Row) any) *Table {
	i, wider := t.find(column), t.withRows(nil)
	if i < 0 {
		i, wider.headers = len(t.headers), append(wider.headers, newHeader(column))
	}
	for _, row := range t.Rows() {
		values := make([]any, len(wider.headers))
		copy(values, row.values)
		values[i] = value(row)
		wider.rows = append(wider.rows, values)
	}
	return wider
}

// Set returns the table with a column that holds one value.
func (t *Table) Set(column string, value any) *Table {
	return t.With(column, func(Row) any { return value })
}

// Copy returns the table with a column that holds another's values.
func (t *Table) Copy(column, from string) *Table {
	return t.With(column, func(r Row) any { return r.Value(from) })
}

// Select returns the given columns.
func (t *Table) Select(columns ...string) *Table {
	selected := &Table{caption: t.caption, rows: make([][]any, len(t.rows))}
	for _, column := range columns {
		i := t.index(column)
		selected.headers = append(selected.headers, t.headers[i])
		for r, values := range t.rows {
			selected.rows[r] = append(selected.rows[r], values[i])
		}
	}
	return selected
}

// Concat returns the tables' rows one after another, with the columns of all,
// and no caption.
func Concat(tables ...*Table) *Table {
	all := &Table{}
	for _, t := range tables {
		for i, column := range t.Columns() {
			if all.find(column) < 0 {
				all.headers = append(all.headers, t.headers[i])
			}
		}
	}
	for _, t := range tables {
		var places []int
		for _, column := range t.Columns() {
			places = append(places, all.find(column))
		}
		for _, values := range t.rows {
			row := make([]any, len(all.headers))
			for i, value := range values {
				row[places[i]] = value
			}
			all.rows = append(all.rows, row)
		}
	}
	return all
}
