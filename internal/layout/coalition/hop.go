package coalition

import (
	"cmp"
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/layout/flat"
	"github.com/gnnprobe/gnnprobe/internal/ops"
)

// hop is a flat hop with a copy of each row and each edge for every coalition. A row's copies
// lie together, so one index moves them all as a block.
//
// Values of nodes that no coalition changes, such as the features, are not copied until they
// meet some that one does. Their tensors are known by their smaller number of rows.
type hop struct {
	*flat.Hop
	wiring  *flat.Wiring
	edgesOf [][]int32 // as wiring.ByTarget gives them
	copies  int
	// withLoops is Strength with 1 in the place of each target's self-loop.
	withLoops func() *graph.Node
	// atTargets has, for each result of Target, the same values with a row for each target.
	atTargets map[*engine.Lazy]*engine.Lazy
}

// newHop leaves Strength to the caller.
func newHop(p *engine.Pass, w *flat.Wiring, sourceRows, copies int) *hop {
	h := &hop{Hop: flat.New(p, w, sourceRows), wiring: w, edgesOf: w.ByTarget(), copies: copies}
	h.atTargets = map[*engine.Lazy]*engine.Lazy{}
	h.Wiring, h.Added = nil, ops.Copies(h.Added, h.edges())
	if h.Carried != nil {
		h.Carried = ops.Copies(h.Carried, h.edges())
	}
	return h
}

func (h *hop) edges() int { return h.Sources.Items() * h.copies }

// strengthRows gives each edge its row of a batch's argument.
func (h *hop) strengthRows(played []playedEdge, targets flat.Level, ones int32) []int32 {
	zeros, rows := ones+1, slices.Repeat([]int32{ones}, len(h.wiring.Source))
	for _, edges := range h.edgesOf {
		rows[edges[0]] = zeros // the added self-loop
	}
	for _, e := range played {
		if first, end := targets.Group(e.game); e.to != ops.None && first+int(e.to) < end {
			rank := h.wiring.Graph.Rank(e.Target, e.Source) + e.Copy
			rows[h.edgesOf[first+int(e.to)][1+rank]] = e.player
		}
	}
	return rows
}

// inBlocks applies a function on n rows to x, in which each of them may have copies.
func inBlocks(x *graph.Node, n int, f func(*graph.Node) *graph.Node) *graph.Node {
	return graph.Reshape(f(graph.Reshape(x, n, -1)), -1, ops.Dim(x, 1))
}

func (h *hop) Keep(rows *graph.Node) *graph.Node {
	return inBlocks(rows, h.Selves.Groups(), h.Hop.Keep)
}

func (h *hop) Source(rows *graph.Node) *graph.Node {
	return ops.Copies(inBlocks(rows, h.Sources.Groups(), h.Sources.Gather), h.edges())
}

func (h *hop) Target(rows *engine.Lazy) *engine.Lazy {
	kept := rows.Pick(h.Keep)
	edges := kept.Then(func(x *graph.Node) *graph.Node {
		return ops.Copies(inBlocks(x, h.Selves.Items(), h.Targets.Gather), h.edges())
	})
	h.atTargets[edges] = kept
	return edges
}

func (h *hop) MaxAtTarget(edges *graph.Node) *graph.Node {
	return inBlocks(edges, h.Sources.Items(), h.Hop.MaxAtTarget)
}

func (h *hop) SumAtTarget(edges *graph.Node) *graph.Node {
	return inBlocks(edges, h.Sources.Items(), h.Hop.SumAtTarget)
}

func (h *hop) SumEdges(messages *engine.Lazy, loops engine.Loops) *engine.Lazy {
	return messages.With(h.Coefficients(nil, loops), graph.Mul).Then(h.sum)
}

func (h *hop) sum(messages *graph.Node) *graph.Node {
	return inBlocks(messages, h.Sources.Items(), h.Targets.Sum)
}

// Sum applies a factor that depends on the target alone to the sums, which are far fewer than the edges.
func (h *hop) Sum(rows *engine.Lazy, factors []*engine.Lazy, loops engine.Loops) *engine.Lazy {
	onEdges := slices.DeleteFunc(slices.Clone(factors), func(f *engine.Lazy) bool { return h.atTargets[f] != nil })
	sums := rows.With(h.Coefficients(onEdges, loops), func(rows, coefficients *graph.Node) *graph.Node {
		if ops.Dim(rows, 0) == h.Sources.Groups() && ops.Dim(coefficients, 1) == 1 {
			return h.product(rows, graph.Reshape(coefficients, -1, h.copies))
		}
		return h.sum(ops.ScaleHeads(h.Source(rows), coefficients))
	})
	for _, f := range factors {
		if scale := h.atTargets[f]; scale != nil {
			sums = sums.With(scale, func(sums, scale *graph.Node) *graph.Node {
				return ops.ScaleHeads(sums, ops.Copies(scale, ops.Dim(sums, 0)))
			})
		}
	}
	return sums
}

// Strengths gathers those with added self-loops at once, which saves a pass.
func (h *hop) Strengths(loops engine.Loops) *graph.Node {
	if loops == engine.AddedLoops && !h.Pass.Edges.SelfLoops {
		return h.withLoops()
	}
	return h.Hop.Strengths(loops)
}

// Coefficients is the plain hop's, with the Strengths above.
func (h *hop) Coefficients(factors []*engine.Lazy, loops engine.Loops) *engine.Lazy {
	strengths := h.Pass.Constant(func() *graph.Node { return h.Strengths(loops) })
	return engine.Product(append([]*engine.Lazy{strengths}, factors...)...)
}

// product is Sum for rows without copies, and coefficients [edges, copies]. A target's sums
// are then one small matrix product, and the targets of one degree make a batch of those.
func (h *hop) product(rows, coefficients *graph.Node) *graph.Node {
	t, order := h.Pass.Trace, First(len(h.edgesOf))
	degree := func(row int32) int { return len(h.edgesOf[row]) }
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(degree(a), degree(b)) })
	var sums []*graph.Node
	for rest := order; len(rest) > 0; {
		var edges []int32
		size, targets := degree(rest[0]), 0
		for ; len(rest) > 0 && degree(rest[0]) == size; rest = rest[1:] {
			edges, targets = append(edges, h.edgesOf[rest[0]]...), targets+1
		}
		take := func(x *graph.Node, of []int32) *graph.Node {
			return graph.Reshape(ops.NewIndex(t, of, ops.Dim(x, 0)).Gather(x), targets, size, -1)
		}
		messages := take(rows, ops.Reordered(h.wiring.Source, edges))
		byColumn := graph.Einsum("twe,tec->twc", graph.Transpose(messages, 1, 2), take(coefficients, edges))
		sums = append(sums, graph.Reshape(graph.Transpose(byColumn, 1, 2), targets, -1))
	}
	inOrder := ops.NewIndex(t, ops.Inverse(order, len(order)), len(order)).Gather(ops.Stacked(sums...))
	return graph.Reshape(inOrder, -1, ops.Dim(rows, 1))
}
