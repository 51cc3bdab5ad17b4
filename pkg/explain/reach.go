package explain

import (
	"slices"

	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// reach finds, on the host, the edges whose messages can reach a node: those of
// its receptive field. It is not safe for concurrent use.
type reach struct {
	graph  *graphs.Graph
	walker *graphs.Walker
	hops   int
}

func newReach(model *gnn.Binding) reach {
	return reach{model.Graph(), model.Graph().Walker(), model.Model().Hops()}
}

// isDeep reports whether the model has so many hops that a field tends to be much of the graph.
func isDeep(model *gnn.Binding) bool { return model.Model().Hops() > 4 }

// ends returns the nodes into which the edges of v's field lead.
func (r reach) ends(v int) []int { return r.walker.Within(v, r.hops-1) }

// size returns the number of edges in v's field.
func (r reach) size(v int) int { return gnn.FieldSize(r.graph, r.walker, v, r.hops) }

// field returns a test for the edges of v's field, which holds until r's next use.
func (r reach) field(v int) func(Edge) bool {
	r.ends(v)
	return func(e Edge) bool { return r.walker.Reached(int(e.Target)) }
}

// ranking is the edges of a mask that are in its node's field, the heaviest first.
type ranking struct {
	edges     []Edge
	fieldSize int
}

func (r reach) rank(mask Mask) ranking {
	size, edges, inField := r.size(mask.Node), mask.OfEdges(r.graph).Edges, r.field(mask.Node)
	outside := func(e Edge) bool { return !inField(e) }
	if slices.ContainsFunc(edges, outside) {
		edges = slices.DeleteFunc(slices.Clone(edges), outside)
	}
	return ranking{edges, size}
}

// kept returns the edges left when that share of the field is dropped, rounded down.
func (r ranking) kept(sparsity float64) []Edge {
	const slack = 1e-9 // 0.29 x 100 is just under 29
	return r.edges[:min(len(r.edges), r.fieldSize-int(sparsity*float64(r.fieldSize)+slack))]
}
