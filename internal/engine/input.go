package engine

import (
	"fmt"
	"sync"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Input is the features of the rows at level 0. They are often wide and sparse, so
// a network that starts with a linear map never traces them as a matrix.
type Input struct {
	Width int
	// Dense is the features as [rows, Width].
	Dense *Lazy
	// Project returns their product with the transpose of a matrix [outputs, Width].
	Project func(w Parameter) *Lazy
	// Drop returns them under dropout. It is nil unless the weights are being learned.
	Drop func(rate float64) Input
	// Stored returns their entries, and the values of those in the trace as a column.
	// It is nil unless few are stored, and those are known on the host.
	Stored func() (Entries, *Lazy)
}

// Scaled returns the input with each row times its factor, of shape [rows, 1].
func (x Input) Scaled(factors *Lazy) Input {
	return x.then(func(rows *Lazy) *Lazy { return rows.With(factors, graph.Mul) })
}

// then applies a function that commutes with projecting.
func (x Input) then(f func(*Lazy) *Lazy) Input {
	return Input{Width: x.Width, Dense: f(x.Dense), Project: func(w Parameter) *Lazy { return f(x.Project(w)) }}
}

// Times takes rows [n, inputs] to their product with the transpose of w [outputs, inputs].
func (w Parameter) Times(rows *graph.Node) *graph.Node {
	return graph.Einsum("ni,oi->no", rows, w.Node)
}

// Entries lists the stored numbers of a sparse matrix one by one, so that dropout
// or a mask can act on each.
type Entries struct {
	Row, Column []int32
	Values      []float32
}

// ListEntries returns x's entries, in the order in which its rows are summed fastest.
func ListEntries(x *graphs.Features) Entries {
	n := x.Stored()
	e := Entries{make([]int32, 0, n), make([]int32, 0, n), make([]float32, 0, n)}
	for row := range x.Rows() {
		columns, values := x.Row(row)
		for range columns {
			e.Row = append(e.Row, int32(row))
		}
		e.Column, e.Values = append(e.Column, columns...), append(e.Values, values...)
	}
	order := ops.FastOrder(e.Row, x.Rows())
	return Entries{ops.Reordered(e.Row, order), ops.Reordered(e.Column, order), ops.Reordered(e.Values, order)}
}

// SparseInput returns the matrix [rows, width] that e lists, with each entry times
// its factor. Factors may be nil.
func (p *Pass) SparseInput(e Entries, rows, width int, factors *Lazy) Input {
	values := p.entryValues(e)
	if factors != nil {
		values = values.With(factors, graph.Mul)
	}
	return p.SparseMatrix(e, rows, width, values)
}

func (p *Pass) entryValues(e Entries) *Lazy {
	n := ops.Padded(p.Trace.Device, len(e.Values))
	return p.Constant(func() *graph.Node { return p.Trace.Floats(ops.Pad(e.Values, n, 0), n, 1) })
}

// SparseMatrix returns the matrix [rows, width] that has the given values, a padded
// column, in the places that e lists.
func (p *Pass) SparseMatrix(e Entries, rows, width int, values *Lazy) Input {
	t := p.Trace
	n := ops.Padded(t.Device, len(e.Row))
	byRow := ops.NewIndex(t, ops.Pad(e.Row, n, ops.None), rows)
	byColumn := ops.NewIndex(t, ops.Pad(e.Column, n, ops.None), width)
	byCell := sync.OnceValue(func() *ops.Index {
		cells := make([]int32, len(e.Row))
		for i, row := range e.Row {
			cells[i] = row*int32(width) + e.Column[i]
		}
		return ops.NewIndex(t, ops.Pad(cells, n, ops.None), denseSize(rows, width))
	})

	var withValues func(values *Lazy) Input
	withValues = func(values *Lazy) Input {
		return Input{
			Width:  width,
			Dense:  values.Then(func(v *graph.Node) *graph.Node { return graph.Reshape(byCell().Sum(v), rows, width) }),
			Drop:   func(rate float64) Input { return withValues(values.Then(p.Dropout(rate))) },
			Stored: func() (Entries, *Lazy) { return e, values },
			Project: func(w Parameter) *Lazy {
				columns := p.Constant(func() *graph.Node { return graph.Transpose(w.Node, 0, 1) })
				return SumScaled(byColumn, byRow, columns, values)
			},
		}
	}
	return withValues(values)
}

// SumScaled gives each target the sum of its items' source rows, each times its scale.
func SumScaled(sources *ops.Index, targets ops.Grouping, rows, scale *Lazy) *Lazy {
	if targets, isIndex := targets.(*ops.Index); isIndex && ops.InPieces(sources, targets) {
		return rows.With(scale, func(rows, scale *graph.Node) *graph.Node {
			return ops.SumScaled(sources, targets, rows, scale)
		})
	}
	return rows.Then(sources.Gather).With(scale, ops.ScaleHeads).Then(targets.Sum)
}

// denseFeatures returns the features of the given nodes as one matrix.
func (p *Pass) denseFeatures(x *graphs.Features, nodes []int) *Lazy {
	return p.Constant(func() *graph.Node {
		denseSize(len(nodes), x.Width())
		return p.Trace.Floats(x.Select(nodes).Dense(), len(nodes), x.Width())
	})
}

// learningInput returns the features of the given nodes in the form in which
// their product with weights that change is cheapest.
func (p *Pass) learningInput(x *graphs.Features, nodes []int) Input {
	// A stored entry costs as much as 25 dense ones, or as 3 under dropout.
	ratio := 25
	if p.Random != nil {
		ratio = 3
	}
	if ratio*x.Stored() > x.Rows()*x.Width() {
		return p.denseInput(p.denseFeatures(x, nodes), x.Width())
	}
	return p.SparseInput(ListEntries(x.Select(nodes)), len(nodes), x.Width(), nil)
}

func (p *Pass) denseInput(rows *Lazy, width int) Input {
	return Input{
		Width: width, Dense: rows,
		Project: func(w Parameter) *Lazy { return rows.ByRow(w.Times) },
		Drop:    func(rate float64) Input { return p.denseInput(rows.ByRow(p.Dropout(rate)), width) },
	}
}

// FrozenInput returns the features of the given nodes for a pass with the
// network's own weights. Their products with those are looked up, not traced.
func (b *Bound) FrozenInput(p *Pass, nodes []int) Input {
	x := Input{Width: b.Features.Width(), Dense: p.denseFeatures(b.Features, nodes), Project: func(w Parameter) *Lazy {
		return p.Constant(func() *graph.Node {
			width := ops.Dim(w.Node, 0)
			all, rows := b.projections[w.Name](), make([]float32, len(nodes)*width)
			for row, v := range nodes {
				if v != ops.None {
					copy(rows[row*width:], all[v*width:][:width])
				}
			}
			return p.Trace.Floats(rows, len(nodes), width)
		})
	}}
	if b.hasSparseFeatures() {
		x.Stored = func() (Entries, *Lazy) {
			e := ListEntries(b.Features.Select(nodes))
			return e, p.entryValues(e)
		}
	}
	return x
}

func (b *Bound) hasSparseFeatures() bool {
	const entryCost = 8 // in numbers of a dense row
	return entryCost*b.Features.Stored() < b.Features.Rows()*b.Features.Width()
}

// TakesSparseMax reports whether the network gains from an EntryHop.
func (b *Bound) TakesSparseMax() bool { return b.MaxOfInput && b.hasSparseFeatures() }

// GatheredInput is FrozenInput for nodes that are known only when the program runs.
func (b *Bound) GatheredInput(p *Pass, nodes *ops.Index) Input {
	return b.FrozenInput(p, b.Graph.Nodes()).then(func(all *Lazy) *Lazy { return all.Then(nodes.Gather) })
}

// denseSize refuses a matrix that a device cannot index.
func denseSize(rows, width int) int {
	const limit = 1 << 30
	if rows*width > limit {
		panic(fmt.Errorf("gnn: the model needs the features as a dense %d x %d matrix, over the limit of %d numbers: "+
			"apply Params.Linear to them first", rows, width, limit))
	}
	return rows * width
}
