package datasets

import (
	"fmt"
	"math"
	"slices"

	"github.com/gnnprobe/gnnprobe/internal/table"
)

// matrix is a dense array, or one in compressed rows.
type matrix struct {
	name          string
	rows, columns int
	// row calls visit with a row's stored entries.
	row func(row int, visit func(column int, value float64))
}

// takeMatrix returns nil if there is neither a compressed nor a dense one.
func (a *archive) takeMatrix(prefixes, names []string) (*matrix, error) {
	if m, err := a.takeCompressed(prefixes...); m != nil || err != nil {
		return m, err
	}
	x, err := a.takeNumbers(names...)
	if x == nil || x.data.Len() == 0 {
		return nil, err
	}
	rows, columns := x.size()
	return &matrix{x.name, rows, columns, func(row int, visit func(int, float64)) {
		for column := range columns {
			if value := x.at(row, column); value != 0 {
				visit(column, value)
			}
		}
	}}, nil
}

// takeCompressed reads SciPy's arrays data, indices, indptr and shape under the
// first prefix that has them, or returns nil.
func (a *archive) takeCompressed(prefixes ...string) (*matrix, error) {
	i := slices.IndexFunc(prefixes, func(prefix string) bool { return table.Find(a.names, prefix+"indptr") >= 0 })
	if i < 0 {
		return nil, nil
	}
	var (
		parts [4]*ndarray
		lists [3][]int
	)
	for k, name := range []string{"indptr", "indices", "shape", "data"} {
		x, err := a.takeNumbers(prefixes[i] + name)
		if err == nil && (x == nil || len(x.shape) != 1) {
			err = fmt.Errorf("the array %q is missing, or is not a list", prefixes[i]+name)
		}
		if parts[k] = x; err == nil && k < len(lists) {
			lists[k], err = x.indices(0)
		}
		if err != nil {
			return nil, err
		}
	}
	offsets, columns, shape := lists[0], lists[1], lists[2]
	switch {
	case len(shape) != 2 || len(offsets) != shape[0]+1:
		return nil, fmt.Errorf("the array %q claims the shape %v, but there are %d rows", parts[2].name, shape[:min(len(shape), 3)], len(offsets)-1)
	case offsets[0] != 0 || !slices.IsSorted(offsets) || offsets[shape[0]] != len(columns) || parts[3].data.Len() != len(columns):
		return nil, parts[0].errorf("does not fit %d indices and %d values", len(columns), parts[3].data.Len())
	case len(columns) > 0 && slices.Max(columns) >= shape[1]:
		return nil, parts[1].errorf("has %d, but there are %d columns", slices.Max(columns), shape[1])
	}
	return &matrix{prefixes[i] + "data", shape[0], shape[1], func(row int, visit func(int, float64)) {
		for k := offsets[row]; k < offsets[row+1]; k++ {
			visit(columns[k], parts[3].number(k))
		}
	}}, nil
}

// each calls visit with the stored entries, and endRow after each row. It
// refuses a value that is not finite in 32 bits.
func (m *matrix) each(visit func(row, column int, value float64), endRow func()) (err error) {
	for row := 0; row < m.rows && err == nil; row++ {
		m.row(row, func(column int, value float64) {
			if !(math.Abs(value) <= math.MaxFloat32) {
				err = fmt.Errorf("the array %q has %v in row %d, column %d", m.name, value, row, column)
			}
			visit(row, column, value)
		})
		endRow()
	}
	return err
}
