package flat

import (
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// FeedData returns Hop.Carried for n edges, the first of which have those ids.
func FeedData(p *engine.Pass, g *graphs.Graph, ids []int32, n int) *graph.Node {
	if p.Edges.Columns() == 0 {
		return nil
	}
	return p.Trace.Feed(DataArgument(g, ids, n))
}

// TakeData returns Hop.Carried for n edges that each run of the program gives. Unless
// it is nil, the program takes a DataArgument.
func TakeData(p *engine.Pass, n int) *graph.Node {
	if p.Edges.Columns() == 0 {
		return nil
	}
	return p.Trace.Argument(device.Shape(n, p.Edges.Columns()))
}

// DataArgument returns the data of n edges, the first of which have those ids. The
// rest, and any whose id is NoEdge, have zeros.
func DataArgument(g *graphs.Graph, ids []int32, n int) *tensors.Tensor {
	columns := engine.KindOf(g).Columns()
	rows := make([]float32, n*columns)
	for e, id := range ids {
		if id != NoEdge {
			engine.AppendEdgeData(rows[:e*columns], g, int(id)) // in place, since rows has the room
		}
	}
	return tensors.FromFlatDataAndDimensions(rows, n, columns)
}
