package gnn

import (
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/ops"
)

// starHop is the hop after a blockProduct. Its edges are the targets' self-loops,
// and then their links in the order of their mask slots, which are the mask's
// first. Its source rows follow its edges. So in a model of two hops, where a
// row sends one message, it gathers nothing.
type starHop struct {
	*flatHop
	stars stars
	order *ops.Index // each target row's place in the bands
}

// newStarHop returns the hop that w describes, and the order of its source
// rows: those of w, with None for padding.
func newStarHop(p *pass, w *wiring, t tiling) (h *starHop, sourceRows []int32) {
	links, targets := t.kept.Count()
	sources := slices.Concat(t.rows[:targets], slices.Repeat([]int32{ops.None}, links))
	isLoop, isLink := make([]float32, len(sources)), make([]float32, len(sources))
	for e, rank := range w.rank {
		if rank != ops.None {
			at := targets + t.runs[w.self[w.target[e]]].slot(int(rank))
			sources[at], isLink[at] = w.source[e], 1
		}
	}
	for e := range targets {
		isLoop[e] = 1
	}

	newRow := slices.Repeat([]int32{ops.None}, len(t.runs))
	for e, row := range sources {
		if row != ops.None && newRow[row] != ops.None {
			sources[e] = newRow[row]
			continue
		}
		if sources[e], sourceRows = int32(len(sourceRows)), append(sourceRows, row); row != ops.None {
			newRow[row] = sources[e]
		}
	}

	h = &starHop{stars: stars{t.kept}, order: ops.NewIndex(p.trace, ops.Reordered(newRow, w.self), targets)}
	h.flatHop = &flatHop{
		pass: p, sources: ops.NewIndex(p.trace, sources, len(sourceRows)), group: h.stars,
		isLoop: p.trace.Floats(isLoop, len(sources), 1), link: p.trace.Floats(isLink, len(sources), 1),
	}
	ones := ops.Rows(h.isLoop, 0, targets)
	h.mask = p.mask(edgeMask).then(func(mask *graph.Node) *graph.Node {
		return ops.WithGradient(mask,
			func(mask *graph.Node) *graph.Node { return ops.Stacked(ones, ops.Rows(mask, 0, links)) },
			func(gradient *graph.Node) *graph.Node {
				return ops.ZeroPadded(ops.Rows(gradient, targets, targets+links), ops.Dim(mask, 0))
			})
	})
	return h, sourceRows
}

// centres returns the targets' own rows, in the order of the bands.
func (h *starHop) centres(rows *graph.Node) *graph.Node {
	_, targets := h.stars.links.Count()
	return ops.WithGradient(rows,
		func(rows *graph.Node) *graph.Node { return ops.Rows(rows, 0, targets) },
		func(gradient *graph.Node) *graph.Node { return ops.ZeroPadded(gradient, ops.Dim(rows, 0)) })
}

func (h *starHop) keep(rows *graph.Node) *graph.Node { return h.order.Gather(h.centres(rows)) }

func (h *starHop) target(rows *lazy) *lazy { return rows.picked(h.centres).then(h.stars.Gather) }

func (h *starHop) sum(rows *lazy, factors []*lazy, loops bool) *lazy {
	return h.flatHop.sum(rows, factors, loops).then(h.order.Gather)
}

// stars groups a self-loop for each target, and then bands of links.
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
