package tidy

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Spread is the mean and the sample standard deviation of N numbers.
type Spread struct {
	Mean, SD float64
	N        int
}

func (s Spread) String() string { return formatTo(decimalsFor([]any{s}), s) }

// Floats returns a column's numbers, without the missing ones.
func (t *Table) Floats(column string) (numbers []float64) {
	t.index(column)
	for _, row := range t.Rows() {
		if x := row.Float(column); !math.IsNaN(x) {
			numbers = append(numbers, x)
		}
	}
	return numbers
}

// Spread summarises a column. The mean of no numbers is NaN. Where a row holds a
// Spread, the deviation is over the numbers behind it too.
func (t *Table) Spread(column string) Spread {
	numbers := t.Floats(column)
	s := Spread{Mean: stat.Mean(numbers, nil)}
	if len(numbers) > 0 && slices.Min(numbers) == slices.Max(numbers) {
		s.Mean = numbers[0] // without rounding, which would look like a deviation
	}
	squares := 0.0
	for _, row := range t.Rows() {
		if x := row.Float(column); !math.IsNaN(x) {
			inner, _ := row.Value(column).(Spread)
			n := max(inner.N, 1)
			s.N += n
			squares += float64(n)*(x-s.Mean)*(x-s.Mean) + float64(n-1)*inner.SD*inner.SD
		}
	}
	if s.N > 1 {
		s.SD = math.Sqrt(squares / float64(s.N-1))
	}
	return s
}

// Mean returns the mean of a column.
func (t *Table) Mean(column string) float64 { return t.Spread(column).Mean }

// Group is the rows that agree in some columns.
type Group struct {
	Key []any // their values in those columns
	*Table
}

// GroupBy splits the rows by their values in the columns. The groups are nested
// by the first column, then the second, each in the order of first appearance.
func (t *Table) GroupBy(columns ...string) (groups []Group) {
	if len(columns) == 0 {
		return []Group{{nil, t}}
	}
	c := t.index(columns[0])
	var outer []Group
	for _, values := range t.rows {
		g := slices.IndexFunc(outer, func(g Group) bool { return same(g.Key[0], values[c]) })
		if g < 0 {
			g, outer = len(outer), append(outer, Group{[]any{values[c]}, t.withRows(nil)})
		}
		outer[g].rows = append(outer[g].rows, values)
	}
	for _, g := range outer {
		for _, inner := range g.GroupBy(columns[1:]...) {
			groups = append(groups, Group{slices.Concat(g.Key, inner.Key), inner.Table})
		}
	}
	return groups
}

// By lists columns for Pivot.
type By []string

// Pivot returns a table with a row for each combination in rows, and for each
// combination in across, a group of columns with each of the values. A cell is
// the Spread of the observations that fall in it, or their value if they agree.
// Across may be nil. With one value the headers are across's alone, so let the
// caption name that value and its unit.
func (t *Table) Pivot(rows, across By, values ...string) *Table {
	wide := &Table{caption: t.caption, keys: len(rows)}
	for _, name := range rows {
		wide.headers = append(wide.headers, t.headers[t.index(name)])
	}
	columns := t.GroupBy(across...)
	for _, column := range columns {
		for _, value := range values {
			h := header{measure: value}
			for _, part := range column.Key {
				h.path = append(h.path, Format(part))
			}
			if len(values) > 1 || len(across) == 0 {
				h.path, h.unit = append(h.path, value), t.headers[t.index(value)].unit
			}
			wide.headers = append(wide.headers, h)
		}
	}
	for _, row := range t.GroupBy(rows...) {
		cells := slices.Clone(row.Key)
		for _, column := range columns {
			observed := row.Table
			for i, name := range across {
				observed = observed.Where(name, column.Key[i])
			}
			for _, value := range values {
				cells = append(cells, observed.summary(value))
			}
		}
		wide.Add(cells...)
	}
	return wide
}

func (t *Table) summary(column string) any {
	switch distinct := t.GroupBy(column); len(distinct) {
	case 0:
		return nil
	case 1:
		return distinct[0].Key[0]
	}
	return t.Spread(column)
}
