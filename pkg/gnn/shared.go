package gnn

import (
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// sharedHop is the first hop of many receptive fields under edge masks.
//
// Its messages are constants, and a node has the same ones in every field that
// holds it. So they are computed once, by the flat hop over the distinct nodes.
// What is left for each mask is a product of the mask and those messages.
type sharedHop struct {
	*flatHop
	rowNodes *ops.Index // each row's place among the distinct nodes
	rowLoops *ops.Index // each row's self-loop, among the edges
	listed   *ops.Index // the edges whose messages product takes
	product  func(messages *lazy) *lazy
}

// nodeLink is a row's link of some rank. A rank beyond its degree is padding.
type nodeLink struct{ row, rank int32 }

// newSharedHop returns the hop, and level 0. The rows that order and listed
// name have the given nodes, and the hop's row i is order[i], or padding.
func newSharedHop(p *pass, g *graphs.Graph, nodes []int, order []int32, listed []nodeLink, product func(*lazy) *lazy) (*sharedHop, level) {
	distinct, nodeOf := dedupe(g, nodes)
	inputs, w := expand(g, oneGroup(distinct))
	edgesOf := w.byTarget()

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
	h := newFlatHop(p, w, len(inputs.nodes))
	return &sharedHop{
		flatHop: h, product: product, rowNodes: ops.NewIndex(p.trace, rowNodes, h.selves.Items()),
		rowLoops: ops.NewIndex(p.trace, loops, h.sources.Items()), listed: ops.NewIndex(p.trace, edges, h.sources.Items()),
	}, inputs
}

func (h *sharedHop) keep(rows *graph.Node) *graph.Node {
	return h.rowNodes.Gather(h.flatHop.keep(rows))
}

func (h *sharedHop) sum(rows *lazy, factors []*lazy, loops bool) *lazy {
	messages := rows.then(h.source).with(h.coefficients(factors, loops), ops.ScaleHeads)
	sum := h.product(messages.then(h.listed.Gather))
	if loops {
		sum = sum.with(messages.then(h.rowLoops.Gather), graph.Add)
	}
	return sum
}
