package datasets

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// entry is a stored element of a matrix.
type entry struct {
	row, column int32
	value       float32
}

// matrix is a dense array, or one in any of SciPy's forms CSR, CSC and COO.
type matrix struct {
	name          string
	rows, columns int
	entries       []entry
}

// setFeatures takes entries in any order of rows, and keeps their order within a row.
func (d *draft) setFeatures(entries []entry, width int) (err error) {
	if width > maxFeatures {
		return fmt.Errorf("there are %d features, over the limit of %d", width, maxFeatures)
	}
	entries = slices.DeleteFunc(entries, func(e entry) bool { return e.value == 0 })
	offsets := make([]int, d.Nodes+1)
	for _, e := range entries {
		offsets[e.row+1]++
	}
	for v := range d.Nodes {
		offsets[v+1] += offsets[v]
	}
	next, columns, values := slices.Clone(offsets), make([]int32, len(entries)), make([]float32, len(entries))
	for _, e := range entries {
		columns[next[e.row]], values[next[e.row]] = e.column, e.value
		next[e.row]++
	}
	d.Features, err = graphs.SparseFeatures(width, offsets, columns, values)
	return err
}

func (a *archive) addEntry(m *matrix, row, column int, value float64) {
	if !(math.Abs(value) <= math.MaxFloat32) {
		a.fail("the array %q has %v in row %d, column %d", m.name, value, row, column)
	}
	m.entries = append(m.entries, entry{int32(row), int32(column), float32(value)})
}

// dense returns nil for no array, or an empty one.
func (a *archive) dense(x *ndarray) *matrix {
	if x == nil || x.length == 0 {
		return nil
	}
	m := &matrix{name: x.name}
	m.rows, m.columns = x.size()
	for row := range m.rows {
		for column := range m.columns {
			if value := x.at(row, column); value != 0 {
				a.addEntry(m, row, column, value)
			}
		}
	}
	return m
}

// takeSparse reads SciPy's arrays under the first prefix that has them, or returns nil.
func (a *archive) takeSparse(prefixes ...string) *matrix {
	isSparse := func(prefix string) bool { return a.has(prefix+"indptr") || a.has(prefix+"row") && a.has(prefix+"data") }
	i := slices.IndexFunc(prefixes, isSparse)
	if i < 0 {
		return nil
	}
	prefix, form := prefixes[i], "csr"
	if x := a.take(prefix + "format"); x != nil && x.length == 1 {
		form = x.text(0)
	} else if !a.has(prefix + "indptr") {
		form = "coo"
	}
	shape, values := a.takeNumbers(prefix+"shape"), a.takeNumbers(prefix+"data")
	major, minor := a.takeNumbers(prefix+"indptr", prefix+"row"), a.takeNumbers(prefix+"indices", prefix+"col")
	isNoList := func(x *ndarray) bool { return x == nil || len(x.shape) != 1 }
	if slices.ContainsFunc([]*ndarray{shape, values, major, minor}, isNoList) ||
		shape.length != 2 || values.length != minor.length || form == "coo" && major.length != minor.length {
		a.fail("the arrays %s* are not a whole matrix in SciPy's form CSR, CSC or COO", prefix)
		return nil
	}
	m := &matrix{name: values.name, rows: a.whole(shape, 0, 0, math.MaxInt32), columns: a.whole(shape, 1, 0, math.MaxInt32)}
	if form != "csr" && m.rows > mostNodes(values.length) {
		a.failAt(shape, "claims %d rows for %d entries", m.rows, values.length)
	}
	if form == "coo" {
		a.addCoordinates(m, major, minor, values)
	} else {
		a.addCompressed(m, major, minor, values, form == "csc")
	}
	if a.err != nil {
		return nil
	}
	return m
}

func (a *archive) addCompressed(m *matrix, offsets, indices, values *ndarray, byColumn bool) {
	lines, across := m.rows, m.columns
	if byColumn {
		lines, across = across, lines
	}
	if offsets.length != lines+1 || offsets.number(0) != 0 || offsets.number(lines) != float64(indices.length) {
		a.failAt(offsets, "does not fit the shape [%d %d] and %d values", m.rows, m.columns, indices.length)
	}
	for line, k := 0, 0; line < lines && a.err == nil; line++ {
		end := a.whole(offsets, line+1, 0, indices.length+1)
		if end < k {
			a.failAt(offsets, "does not ascend")
		}
		for ; k < end; k++ {
			if index := a.whole(indices, k, 0, across); byColumn {
				a.addEntry(m, index, line, values.number(k))
			} else {
				a.addEntry(m, line, index, values.number(k))
			}
		}
	}
}

// addCoordinates sums the entries that share a place, as SciPy does.
func (a *archive) addCoordinates(m *matrix, rows, columns, values *ndarray) {
	for k := range values.length {
		a.addEntry(m, a.whole(rows, k, 0, m.rows), a.whole(columns, k, 0, m.columns), values.number(k))
	}
	byPlace := func(e, f entry) int { return cmp.Or(cmp.Compare(e.row, f.row), cmp.Compare(e.column, f.column)) }
	slices.SortFunc(m.entries, byPlace)
	for k := len(m.entries) - 1; k > 0; k-- {
		if byPlace(m.entries[k-1], m.entries[k]) == 0 {
			m.entries[k-1].value += m.entries[k].value
		}
	}
	m.entries = slices.CompactFunc(m.entries, func(e, f entry) bool { return byPlace(e, f) == 0 })
}
