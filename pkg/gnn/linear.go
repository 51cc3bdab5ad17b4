package gnn

import (
	"fmt"
	"math"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"
)

// Rows is Nodes or Edges, for the layers that treat each row on its own.
type Rows[R any] interface {
	Nodes | Edges
	Width() int
	Transform(width int, f func(*graph.Node) *graph.Node) R
}

// Linear is the layer x Wᵀ + b, with the weights "weight" and "bias".
type Linear struct {
	// Init is for W. The default is torch's, FanIn, which b always has.
	Init   Init
	NoBias bool
}

// Apply returns rows of the given width. On the input features, or on sums of
// them, W acts first, so that they stay sparse.
func (l Linear) Apply[R Rows[R]](p Params, x R, width int) R {
	fanIn := FanIn(x.Width())
	if l.Init == nil {
		l.Init = fanIn
	}
	return p.biasUnless(l.NoBias, "bias", fanIn, p.times(l.Init, x, width))
}

// Embedding is torch's: a table, "weight", in which a column of whole numbers
// is looked up. Any fraction is cut off, and an id outside the table gives NaN.
type Embedding struct {
	// Count is the number of rows in the table, and must be given.
	Count int
	// Column is the one that holds the ids, counted from 0.
	Column int
}

// Apply returns rows of the given width.
func (l Embedding) Apply[R Rows[R]](p Params, x R, width int) R {
	if l.Column < 0 || l.Column >= x.Width() {
		panic(fmt.Errorf("gnn: Embedding.Column is %d, but the rows have %d columns", l.Column, x.Width()))
	}
	unitVariance := func([]int) (low, high float64) { return -math.Sqrt(3), math.Sqrt(3) }
	table := p.Weight("weight", unitVariance, l.Count, width)
	p.pass.NoteWidth(width)
	return x.Transform(width, func(rows *graph.Node) *graph.Node {
		ids := graph.StopGradient(graph.SliceAxis(rows, 1, graph.AxisElem(l.Column))) // [rows, 1]
		known := graph.ClipScalar(ids, 0, float64(l.Count-1))
		// A device cannot raise an error, but the root of a negative number is NaN.
		fault := graph.Sqrt(graph.Neg(graph.Floor(graph.Abs(graph.Sub(ids, known)))))
		return graph.Add(graph.Gather(table, graph.ConvertDType(known, dtypes.Int32)), fault)
	})
}
