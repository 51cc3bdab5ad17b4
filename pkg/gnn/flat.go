package gnn

import (
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/ops"
)

// flatHop lists its edges, and passes messages by gathering and summing rows.
// It fits any graph, and its tensors over edges are [edges, heads].
type flatHop struct {
	pass            *pass
	selves, sources *ops.Index
	group           grouping
	isLoop          *graph.Node // 1 or 0 for each edge
	link            *graph.Node // a link's weight, and 0 for a self-loop or padding
	mask            *lazy       // nil without an explainer
}

// grouping goes between edges and their targets, as an ops.Index does.
type grouping interface {
	Gather(rows *graph.Node) *graph.Node
	Sum(edges *graph.Node) *graph.Node
	Max(edges *graph.Node) *graph.Node
}

// newFlatHop feeds w, whose source level has that many rows before padding.
func newFlatHop(p *pass, w *wiring, sourceRows int) *flatHop {
	t := p.trace
	edges, targetRows := ops.Padded(t.Device, len(w.source)), ops.Padded(t.Device, len(w.self))
	sourceRows = ops.Padded(t.Device, sourceRows)
	index := func(of []int32, items, groups int) *ops.Index {
		return ops.NewIndex(t, ops.Pad(of, items, ops.None), groups)
	}
	isLoop, isLink := make([]float32, edges), make([]float32, edges)
	for e, rank := range w.rank {
		if rank == ops.None {
			isLoop[e] = 1
		} else {
			isLink[e] = 1
		}
	}
	return &flatHop{
		pass:    p,
		selves:  index(w.self, targetRows, sourceRows),
		sources: index(w.source, edges, sourceRows),
		group:   index(w.target, edges, targetRows),
		isLoop:  t.Floats(isLoop, edges, 1),
		link:    t.Floats(isLink, edges, 1),
	}
}

// perEdge returns the index that gives each edge one of n values, or none.
func (h *flatHop) perEdge(of []int32, n int) *ops.Index {
	return ops.NewIndex(h.pass.trace, ops.Pad(of, h.sources.Items(), ops.None), n)
}

func (h *flatHop) keep(rows *graph.Node) *graph.Node   { return h.selves.Gather(rows) }
func (h *flatHop) source(rows *graph.Node) *graph.Node { return h.sources.Gather(rows) }
func (h *flatHop) target(rows *lazy) *lazy             { return rows.picked(h.keep).then(h.group.Gather) }

func (h *flatHop) weights(loops bool) *graph.Node {
	if loops {
		return graph.Add(h.link, h.isLoop)
	}
	return h.link
}

func (h *flatHop) maxAtTarget(edges *graph.Node) *graph.Node {
	return h.group.Gather(h.group.Max(edges))
}

func (h *flatHop) sumAtTarget(edges *graph.Node) *graph.Node {
	return h.group.Gather(h.group.Sum(edges))
}

// coefficients multiplies the factors and the edges' weights.
func (h *flatHop) coefficients(factors []*lazy, loops bool) *lazy {
	weights := h.pass.constant(func() *graph.Node { return h.weights(loops) })
	return product(slices.Concat([]*lazy{weights}, factors))
}

func (h *flatHop) sum(rows *lazy, factors []*lazy, loops bool) *lazy {
	scale := h.coefficients(factors, loops)
	if h.mask != nil {
		scale = scale.with(h.mask, graph.Mul)
	}
	return sumScaled(h.sources, h.group, rows, scale)
}

// sumScaled gives each target the sum of its edges' source rows, each times its scale.
func sumScaled(sources *ops.Index, targets grouping, rows, scale *lazy) *lazy {
	if targets, isIndex := targets.(*ops.Index); isIndex && ops.InPieces(sources, targets) {
		return rows.with(scale, func(rows, scale *graph.Node) *graph.Node { return ops.SumScaled(sources, targets, rows, scale) })
	}
	return rows.then(sources.Gather).with(scale, ops.ScaleHeads).then(targets.Sum)
}
