package ops

import "github.com/gomlx/gomlx/core/graph"

// ScaleHeads multiplies each head's part of rows [n, width] by scale [n, heads].
func ScaleHeads(rows, scale *graph.Node) *graph.Node {
	n, heads := Dim(rows, 0), Dim(scale, 1)
	if heads == 1 {
		return graph.Mul(rows, scale)
	}
	return graph.ReshapeLike(graph.Mul(graph.Reshape(rows, n*heads, -1), graph.Reshape(scale, n*heads, 1)), rows)
}

// pieceSize returns how many of n items are worked on at once. A small piece
// stays in the cache, and a limit on their number keeps the program short.
func pieceSize(n int) int { return max(4096, n/128) }

// InPieces reports whether SumScaled can take these indices, and would gain
// from it. A device that fuses operations has no need of it.
func InPieces(sources, targets *Index) bool {
	plain := func(x *Index) bool { return !x.same && !x.late && !x.orphan }
	return plain(sources) && plain(targets) && len(sources.of) > 2*pieceSize(0)
}

// SumScaled is targets.Sum(ScaleHeads(sources.Gather(rows), scale)), piece by
// piece, so that no tensor of items x width exists.
func SumScaled(sources, targets *Index, rows, scale *graph.Node) *graph.Node {
	byRows := func(gradient *graph.Node) *graph.Node { return sources.sumScaled(targets, gradient, scale) }
	byScale := func(gradient *graph.Node) *graph.Node {
		var pieces []*graph.Node
		n := len(sources.of)
		for from := 0; from < n; from += pieceSize(n) {
			to := min(from+pieceSize(n), n)
			terms := graph.Mul(take(rows, Rows(sources.fed, from, to)), take(gradient, Rows(targets.fed, from, to)))
			pieces = append(pieces, graph.ReduceSum(graph.Reshape(terms, (to-from)*Dim(scale, 1), -1), 1))
		}
		return graph.ReshapeLike(Stacked(pieces...), scale)
	}
	var h Gradient
	return h.At(targets.sumScaled(sources, h.Of(rows, byRows), h.Of(scale, byScale)))
}

func (x *Index) sumScaled(sources *Index, rows, scale *graph.Node) *graph.Node {
	s := x.inOrder()
	if s.single != nil {
		return x.sum(ScaleHeads(sources.gather(rows), scale))
	}
	rowOf := sources.fed
	if !ascendsByOne(s.items) {
		rowOf, scale = constantRows(rows, Reordered(sources.of, s.items)), pick(scale, s.items, 0)
	}
	var sums []*graph.Node
	from, to, first := 0, 0, 0
	for i, b := range s.bands {
		if to += b.Size * b.Groups; 2*(to-from) >= pieceSize(len(x.of)) || i+1 == len(s.bands) {
			sums = append(sums, s.bands[first:i+1].Sum(ScaleHeads(take(rows, Rows(rowOf, from, to)), Rows(scale, from, to))))
			from, first = to, i+1
		}
	}
	return pick(Stacked(sums...), s.places, 0)
}
