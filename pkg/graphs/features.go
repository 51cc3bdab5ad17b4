package graphs

import (
	"math"
	"slices"
)

// Features is an immutable sparse matrix with a row for each node.
type Features struct {
	width   int
	offsets []int
	columns []int32
	values  []float32
}

// SparseFeatures builds features from compressed rows: row v has
// values[offsets[v]:offsets[v+1]] in the matching columns. It keeps the slices.
func SparseFeatures(width int, offsets []int, columns []int32, values []float32) (*Features, error) {
	if width < 1 || width > math.MaxInt32 {
		return nil, invalid("features need 1 to %d columns, not %d", math.MaxInt32, width)
	}
	if len(offsets) == 0 || offsets[0] != 0 || !slices.IsSorted(offsets) ||
		offsets[len(offsets)-1] != len(values) || len(columns) != len(values) {
		return nil, invalid("the row offsets do not fit %d columns and %d values", len(columns), len(values))
	}
	f := &Features{width, offsets, columns, values}
	for v := range f.Rows() {
		columns, values := f.Row(v)
		for i, c := range columns {
			if c < 0 || int(c) >= width {
				return nil, invalid("node %d has feature %d, but there are %d features", v, c, width)
			}
			if x := float64(values[i]); math.IsNaN(x) || math.IsInf(x, 0) {
				return nil, invalid("feature %d of node %d is %v", c, v, x)
			}
		}
	}
	return f, nil
}

// DenseFeatures builds features from rows of equal length.
func DenseFeatures(rows [][]float32) (*Features, error) {
	if len(rows) == 0 {
		return nil, invalid("features need at least one row")
	}
	var (
		offsets = []int{0}
		columns []int32
		values  []float32
	)
	for v, row := range rows {
		if len(row) != len(rows[0]) {
			return nil, invalid("node %d has %d features, but node 0 has %d", v, len(row), len(rows[0]))
		}
		for c, x := range row {
			if x != 0 {
				columns, values = append(columns, int32(c)), append(values, x)
			}
		}
		offsets = append(offsets, len(values))
	}
	return SparseFeatures(len(rows[0]), offsets, columns, values)
}

func identity(n int) *Features {
	f := &Features{n, make([]int, n+1), make([]int32, n), slices.Repeat([]float32{1}, n)}
	for v := range n {
		f.offsets[v+1], f.columns[v] = v+1, int32(v)
	}
	return f
}

func (f *Features) isIdentity() bool {
	if f.Rows() != f.width || f.Stored() != f.width {
		return false
	}
	eye := identity(f.width)
	return slices.Equal(f.offsets, eye.offsets) && slices.Equal(f.columns, eye.columns) && slices.Equal(f.values, eye.values)
}

// Rows returns the number of nodes.
func (f *Features) Rows() int { return len(f.offsets) - 1 }

// Width returns the number of features of a node.
func (f *Features) Width() int { return f.width }

// Stored returns the number of entries kept, over all rows.
func (f *Features) Stored() int { return len(f.values) }

// Row returns views of node v's stored entries.
func (f *Features) Row(v int) (columns []int32, values []float32) {
	from, to := f.offsets[v], f.offsets[v+1]
	return f.columns[from:to:to], f.values[from:to:to]
}

// Select returns the given nodes' rows. A negative node gives a row of zeros.
func (f *Features) Select(nodes []int) *Features {
	offsets := make([]int, len(nodes)+1)
	for i, v := range nodes {
		offsets[i+1] = offsets[i]
		if v >= 0 {
			offsets[i+1] += f.offsets[v+1] - f.offsets[v]
		}
	}
	stored := offsets[len(nodes)]
	selected := &Features{f.width, offsets, make([]int32, stored), make([]float32, stored)}
	for i, v := range nodes {
		if v >= 0 {
			columns, values := f.Row(v)
			copy(selected.columns[offsets[i]:], columns)
			copy(selected.values[offsets[i]:], values)
		}
	}
	return selected
}

// Normalized returns the features with each row divided by the sum of its
// magnitudes. A row of zeros stays as it is.
func (f *Features) Normalized() *Features {
	scaled := &Features{f.width, f.offsets, f.columns, slices.Clone(f.values)}
	for v := range f.Rows() {
		_, row := scaled.Row(v)
		var sum float64
		for _, x := range row {
			sum += math.Abs(float64(x))
		}
		if sum == 0 {
			continue
		}
		for i := range row {
			row[i] /= float32(sum)
		}
	}
	return scaled
}

// Dense returns the matrix in row-major order.
func (f *Features) Dense() []float32 {
	dense := make([]float32, f.Rows()*f.width)
	for v := range f.Rows() {
		columns, values := f.Row(v)
		for i, c := range columns {
			dense[v*f.width+int(c)] += values[i]
		}
	}
	return dense
}

// Project returns X Wᵀ as [rows, outputs], for weights W of shape
// [outputs, width]; both are row-major. It costs O(stored x outputs).
func (f *Features) Project(weights []float32) []float32 {
	outputs := len(weights) / f.width
	byColumn := make([]float32, len(weights))
	for i, w := range weights {
		byColumn[i%f.width*outputs+i/f.width] = w
	}
	product := make([]float32, f.Rows()*outputs)
	for v := range f.Rows() {
		sum := product[v*outputs:][:outputs]
		columns, values := f.Row(v)
		for i, c := range columns {
			x := values[i]
			for j, w := range byColumn[int(c)*outputs:][:outputs] {
				sum[j] += x * w
			}
		}
	}
	return product
}

// Append returns f's rows followed by those of more.
func (f *Features) Append(more *Features) *Features {
	offsets := slices.Clone(f.offsets)
	for _, offset := range more.offsets[1:] {
		offsets = append(offsets, len(f.values)+offset)
	}
	return &Features{max(f.width, more.width), offsets, slices.Concat(f.columns, more.columns), slices.Concat(f.values, more.values)}
}
