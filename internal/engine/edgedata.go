package engine

import (
	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// EdgeKind says what a graph's edges have beside their ends.
//
// Unless it is the zero value, a hop has a row of data for each edge: whether it
// is one of the graph's own self-loops, then its weight, then its attributes.
// Added self-loops and padding have a row of zeros.
type EdgeKind struct {
	SelfLoops, Weighted bool
	Attributes          int
}

// KindOf returns the kind of g's edges.
func KindOf(g *graphs.Graph) EdgeKind {
	return EdgeKind{SelfLoops: g.NumSelfLoops() > 0, Weighted: g.Reading().Weighted, Attributes: g.NumAttributes()}
}

const (
	loopColumn = iota
	weightColumn
	firstAttributeColumn
)

// Columns returns the length of an edge's row of data, or 0 if there is none.
func (k EdgeKind) Columns() int {
	if k == (EdgeKind{}) {
		return 0
	}
	return firstAttributeColumn + k.Attributes
}

// AppendEdgeData appends the row of the edge with that id, which may be graphs.Absent.
func AppendEdgeData(rows []float32, g *graphs.Graph, id int) []float32 {
	var isLoop float32
	if g.IsSelfLoop(id) {
		isLoop = 1
	}
	return g.AppendAttributes(append(rows, isLoop, g.Weight(id)), id)
}

// IsOwnLoop takes rows of data to [edges, 1], with 1 for the graph's own self-loops.
func IsOwnLoop(data *graph.Node) *graph.Node { return columns(data, loopColumn, weightColumn) }

// EdgeWeights takes rows of data to [edges, 1].
func EdgeWeights(data *graph.Node) *graph.Node {
	return columns(data, weightColumn, firstAttributeColumn)
}

// EdgeAttributes takes rows of data to [edges, attributes].
func EdgeAttributes(data *graph.Node) *graph.Node {
	return columns(data, firstAttributeColumn, data.Shape().Dim(1))
}

func columns(x *graph.Node, from, to int) *graph.Node {
	return graph.SliceAxis(x, 1, graph.AxisRange(from, to))
}
