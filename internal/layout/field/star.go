package field

import (
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/layout/flat"
	"github.com/gnnprobe/gnnprobe/internal/ops"
)

// starHop is the hop after a blockProduct. It is a flat hop whose edges and source
// rows are ordered so that it need not gather its mask or, mostly, its rows.
//
// Its edges are the targets' added self-loops, and then their other edges in the
// order of their mask slots, which are the mask's first. Take targets a and b in
// one band, with edges from x and y into a, and from z into b:
//
//	edge        0    1    2    3    4    5
//	from, to    a>a  b>b  x>a  z>b  y>a  padding
//	mask        1    1    m0   m1   m2   m3
//	source row  0    1    2    3    4    5
//
// So a target's sum is its loop plus a column of the block [[2 3] [4 5]]. Source
// rows follow the edges. In a model of two hops each sends one message, unless an
// edge is repeated, and row i is then edge i.
type starHop struct {
	*flat.Hop
	stars stars
	order *ops.Index // each target row's place in the bands
}

// newStarHop returns the hop that w describes, and the order of its source
// rows: those of w, with None for padding.
func newStarHop(p *engine.Pass, w *flat.Wiring, t tiling) (h *starHop, sourceRows []int32) {
	slots, targets := t.kept.Count()
	edges := targets + slots
	sources := slices.Concat(t.rows[:targets], slices.Repeat([]int32{ops.None}, slots))
	added := ops.Pad(slices.Repeat([]float32{1}, targets), edges, 0)
	strength, ids := make([]float32, edges), slices.Repeat([]int32{flat.NoEdge}, edges)
	for e, rank := range w.Rank {
		if rank == ops.None {
			continue
		}
		at := targets + t.runs[w.Self[w.Target[e]]].slot(int(rank))
		if sources[at], strength[at] = w.Source[e], 1; w.ID != nil {
			ids[at] = w.ID[e]
		}
	}
	sourceRows, newRow := renumberByFirstUse(sources, len(t.runs))

	h = &starHop{stars: stars{t.kept}, order: ops.NewIndex(p.Trace, ops.Reordered(newRow, w.Self), targets)}
	h.Hop = &flat.Hop{
		Pass:     p,
		Sources:  ops.NewIndex(p.Trace, sources, len(sourceRows)),
		Targets:  h.stars,
		Added:    p.Trace.Floats(added, edges, 1),
		Strength: p.Trace.Floats(strength, edges, 1),
		Carried:  flat.FeedData(p, w.Graph, ids, edges),
	}
	ones := ops.Rows(h.Added, 0, targets)
	h.Mask = p.Mask(engine.EdgeMask).Then(func(mask *graph.Node) *graph.Node { // [all slots, 1] to [edges, 1]
		return ops.WithGradient(mask,
			func(mask *graph.Node) *graph.Node { return ops.Stacked(ones, ops.Rows(mask, 0, slots)) },
			func(gradient *graph.Node) *graph.Node {
				return ops.ZeroPadded(ops.Rows(gradient, targets, edges), ops.Dim(mask, 0))
			})
	})
	return h, sourceRows
}

// renumberByFirstUse rewrites sources, which name some of n rows, so that rows count
// up as they first appear. Each None gets a row of its own. It returns the old
// number of each new row, and the new number of each old one.
func renumberByFirstUse(sources []int32, n int) (oldRow, newRow []int32) {
	newRow = slices.Repeat([]int32{ops.None}, n)
	for e, row := range sources {
		if row != ops.None && newRow[row] != ops.None {
			sources[e] = newRow[row]
			continue
		}
		sources[e], oldRow = int32(len(oldRow)), append(oldRow, row)
		if row != ops.None {
			newRow[row] = sources[e]
		}
	}
	return oldRow, newRow
}

// centres takes [source rows, width] to the targets' own, in the order of the bands.
func (h *starHop) centres(rows *graph.Node) *graph.Node {
	_, targets := h.stars.links.Count()
	return ops.WithGradient(rows,
		func(rows *graph.Node) *graph.Node { return ops.Rows(rows, 0, targets) },
		func(gradient *graph.Node) *graph.Node { return ops.ZeroPadded(gradient, ops.Dim(rows, 0)) })
}

func (h *starHop) Keep(rows *graph.Node) *graph.Node { return h.order.Gather(h.centres(rows)) }

func (h *starHop) Narrows() bool { return 2*h.order.Items() < h.Sources.Groups() }

func (h *starHop) Target(rows *engine.Lazy) *engine.Lazy {
	return rows.Pick(h.centres).Then(h.stars.Gather)
}

func (h *starHop) Sum(rows *engine.Lazy, factors []*engine.Lazy, loops engine.Loops) *engine.Lazy {
	return h.Hop.Sum(rows, factors, loops).Then(h.order.Gather)
}

func (h *starHop) SumEdges(messages *engine.Lazy, loops engine.Loops) *engine.Lazy {
	return h.Hop.SumEdges(messages, loops).Then(h.order.Gather)
}

// stars is an ops.Grouping between [edges, width] and [targets, width]. The edges
// are an added self-loop for each target, and then bands of the others.
type stars struct{ links ops.Bands }

func (s stars) Gather(rows *graph.Node) *graph.Node { return ops.WithGradient(rows, s.spread, s.sum) }
func (s stars) Sum(edges *graph.Node) *graph.Node   { return ops.WithGradient(edges, s.sum, s.spread) }

func (s stars) Max(edges *graph.Node) *graph.Node {
	loops, links := s.split(graph.StopGradient(edges))
	return graph.Max(loops, s.links.Max(links))
}

func (s stars) spread(rows *graph.Node) *graph.Node { return ops.Stacked(rows, s.links.Spread(rows)) }

func (s stars) sum(edges *graph.Node) *graph.Node {
	loops, links := s.split(edges)
	return graph.Add(loops, s.links.Sum(links))
}

func (s stars) split(edges *graph.Node) (loops, links *graph.Node) {
	_, targets := s.links.Count()
	return ops.Rows(edges, 0, targets), ops.Rows(edges, targets, ops.Dim(edges, 0))
}
