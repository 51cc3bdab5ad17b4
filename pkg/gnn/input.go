package gnn

import (
	"fmt"
	"sync"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// entries are the stored features of the rows at level 0, fed one by one so
// that dropout or a mask can act on each.
type entries struct {
	row, column []int32
	values      []float32
}

func listEntries(x *graphs.Features) entries {
	n := x.Stored()
	e := entries{make([]int32, 0, n), make([]int32, 0, n), make([]float32, 0, n)}
	for row := range x.Rows() {
		columns, values := x.Row(row)
		for range columns {
			e.row = append(e.row, int32(row))
		}
		e.column, e.values = append(e.column, columns...), append(e.values, values...)
	}
	order := ops.FastOrder(e.row, x.Rows())
	return entries{ops.Reordered(e.row, order), ops.Reordered(e.column, order), ops.Reordered(e.values, order)}
}

// sparseInput returns the features that e lists, as [rows, width], with each
// entry times its factor. Factors may be nil.
func (p *pass) sparseInput(e entries, rows, width int, factors *lazy) Nodes {
	t := p.trace
	n := ops.Padded(t.Device, len(e.values))
	byRow := ops.NewIndex(t, ops.Pad(e.row, n, ops.None), rows)
	byColumn := ops.NewIndex(t, ops.Pad(e.column, n, ops.None), width)
	values := p.constant(func() *graph.Node { return t.Floats(ops.Pad(e.values, n, 0), n, 1) })
	if factors != nil {
		values = values.with(factors, graph.Mul)
	}
	byCell := sync.OnceValue(func() *ops.Index {
		cells := make([]int32, len(e.row))
		for i, row := range e.row {
			cells[i] = row*int32(width) + e.column[i]
		}
		return ops.NewIndex(t, ops.Pad(cells, n, ops.None), denseSize(rows, width))
	})

	var withValues func(values *lazy) Nodes
	withValues = func(values *lazy) Nodes {
		return Nodes{
			pass: p, width: width,
			value: values.then(func(v *graph.Node) *graph.Node { return graph.Reshape(byCell().Sum(v), rows, width) }),
			drop:  func(rate float64) Nodes { return withValues(values.then(p.dropout(rate))) },
			project: func(w parameter) Nodes {
				columns := p.constant(func() *graph.Node { return graph.Transpose(w.node, 0, 1) })
				return Nodes{pass: p, width: ops.Dim(w.node, 0), value: sumScaled(byColumn, byRow, columns, values)}
			},
		}
	}
	return withValues(values)
}

// denseInput returns the features of the given nodes as one matrix.
func (p *pass) denseInput(x *graphs.Features, nodes []int) Nodes {
	return Nodes{pass: p, width: x.Width(), value: p.constant(func() *graph.Node {
		denseSize(len(nodes), x.Width())
		return p.trace.Floats(x.Select(nodes).Dense(), len(nodes), x.Width())
	})}
}

// learningInput returns the features of the given nodes in the form in which
// their product with weights that change is cheapest.
func (p *pass) learningInput(x *graphs.Features, nodes []int) Nodes {
	// A stored entry costs as much as 25 dense ones, or as 3 under dropout.
	ratio := 25
	if p.random != nil {
		ratio = 3
	}
	if ratio*x.Stored() > x.Rows()*x.Width() {
		return projectable(p.denseInput(x, nodes))
	}
	return p.sparseInput(listEntries(x.Select(nodes)), len(nodes), x.Width(), nil)
}

// projectable lets a weight matrix narrow x before it is sent along edges.
func projectable(x Nodes) Nodes {
	input := x
	input.project = x.times
	input.drop = func(rate float64) Nodes { return projectable(x.Dropout(rate)) }
	return input
}

// frozenInput returns the features of the given nodes for a model whose
// weights are fixed. Their products with those are looked up, not traced.
func (b *Binding) frozenInput(p *pass, nodes []int) Nodes {
	input := p.denseInput(b.features, nodes)
	input.project = func(w parameter) Nodes {
		width := ops.Dim(w.node, 0)
		return Nodes{pass: p, width: width, value: p.constant(func() *graph.Node {
			all, rows := b.projections[w.name](), make([]float32, len(nodes)*width)
			for row, v := range nodes {
				if v != ops.None {
					copy(rows[row*width:], all[v*width:][:width])
				}
			}
			return p.trace.Floats(rows, len(nodes), width)
		})}
	}
	return input
}

// gatheredInput is frozenInput for nodes that are known only when the program runs.
func (b *Binding) gatheredInput(p *pass, nodes *ops.Index) Nodes {
	pick := func(all Nodes) Nodes { return Nodes{pass: p, width: all.width, value: all.value.then(nodes.Gather)} }
	all := b.frozenInput(p, b.graph.Nodes())
	input := pick(all)
	input.project = func(w parameter) Nodes { return pick(all.project(w)) }
	return input
}

// denseSize refuses a matrix that a device cannot index.
func denseSize(rows, width int) int {
	const limit = 1 << 30
	if rows*width > limit {
		panic(fmt.Errorf("gnn: the model needs the features as a dense %d x %d matrix, over the limit of %d numbers: apply Params.Linear to them first", rows, width, limit))
	}
	return rows * width
}
