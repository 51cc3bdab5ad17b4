package field

import (
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/layout/flat"
	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// sharedHop is the first hop of many receptive fields under edge masks.
//
// Its messages are constants, and a node has the same ones in every field that
// holds it. So they are computed once, by the flat hop over the distinct nodes.
// What is left for each mask is a product of the mask and those messages.
type sharedHop struct {
	*flat.Hop
	rowNodes *ops.Index // each row's place among the distinct nodes
	rowLoops *ops.Index // each row's self-loop, among the edges
	listed   *ops.Index // the edges whose messages product takes
	product  maskProduct
}

// rowEdge is the edge of some rank into a row. A rank beyond its degree is padding.
type rowEdge struct{ row, rank int32 }

// maskProduct takes the listed messages [listed, width] to the masked sums [rows, width].
type maskProduct func(messages *engine.Lazy) *engine.Lazy

// newSharedHop returns the hop, and level 0. Nodes has the node of each row of
// level 1, as order and listed number them. The hop's row i is row order[i], or padding.
func newSharedHop(
	p *engine.Pass, g *graphs.Graph, nodes []int, order []int32, listed []rowEdge, product maskProduct,
) (*sharedHop, flat.Level) {
	distinct, nodeOf := flat.Distinct(g, nodes)
	inputs, w := flat.Expand(g, flat.OneGroup(distinct))
	edgesOf := w.ByTarget()

	edges := slices.Repeat([]int32{ops.None}, len(listed))
	for i, l := range listed {
		if own := edgesOf[nodeOf[l.row]]; int(l.rank)+1 < len(own) {
			edges[i] = own[l.rank+1]
		}
	}
	rowNodes, loops := slices.Clone(order), slices.Clone(order)
	for i, row := range order {
		if row != ops.None {
			rowNodes[i], loops[i] = nodeOf[row], edgesOf[nodeOf[row]][0]
		}
	}
	h := flat.New(p, w, len(inputs.Nodes))
	return &sharedHop{
		Hop:      h,
		rowNodes: ops.NewIndex(p.Trace, rowNodes, h.Selves.Items()),
		rowLoops: ops.NewIndex(p.Trace, loops, h.Sources.Items()),
		listed:   ops.NewIndex(p.Trace, edges, h.Sources.Items()),
		product:  product,
	}, inputs
}

func (h *sharedHop) Keep(rows *graph.Node) *graph.Node {
	return h.rowNodes.Gather(h.Hop.Keep(rows))
}

func (h *sharedHop) Sum(rows *engine.Lazy, factors []*engine.Lazy, loops engine.Loops) *engine.Lazy {
	return h.sum(rows.Then(h.Source).With(h.Coefficients(factors, loops), ops.ScaleHeads), loops)
}

func (h *sharedHop) SumEdges(messages *engine.Lazy, loops engine.Loops) *engine.Lazy {
	return h.sum(messages.With(h.Coefficients(nil, loops), graph.Mul), loops)
}

// sum takes finished messages [edges, width] to their masked sums [rows, width].
func (h *sharedHop) sum(messages *engine.Lazy, loops engine.Loops) *engine.Lazy {
	sum := h.product(messages.Then(h.listed.Gather))
	if loops == engine.AddedLoops {
		sum = sum.With(messages.Then(h.rowLoops.Gather), graph.Add)
	}
	return sum
}
