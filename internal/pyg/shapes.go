package pyg

import (
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/ops"
)

// reshape adds no step, since a step holds each row flattened.
func (t *translator) reshape() value {
	x, s := t.value("input"), t.recordedShape()
	if (x.kind == edgeEnd || x.kind == nodeIDs) && s.width() == 1 {
		return x
	}
	before := func(s shape) int { return s[:s.rowAxis()].width() }
	if t.withRows(x).shape.width() != s.width() || before(x.shape) != before(s) {
		t.refuseMixing()
	}
	return x.reshaped(s)
}

func (t *translator) expand() value {
	x, s := t.value("input"), t.recordedShape()
	if x.kind == edgeEnd { // as scatter_add takes it
		return x
	}
	common, aligned := t.broadcast(t.withRows(x), value{kind: x.kind, shape: s})
	return t.function(common, aligned[:1], func(in []*graph.Node) *graph.Node {
		return graph.BroadcastToDims(in[0], slices.Insert(common.inner(), 0, ops.Dim(in[0], 0))...)
	})
}

func (t *translator) transpose() value {
	x := t.rows("input")
	order := make([]int, len(x.shape))
	for axis := range order {
		order[axis] = axis
	}
	a, b := t.anyAxis(x.shape, t.int("dim0", 0)), t.anyAxis(x.shape, t.int("dim1", -1))
	order[a], order[b] = b, a
	return t.reorder(x, order)
}

func (t *translator) permute() value {
	x, dims := t.rows("input"), t.list("dims")
	if len(dims) == 1 {
		t.params["dims"] = dims[0]
		dims = t.list("dims")
	}
	var order []int
	for _, dim := range dims {
		if axis := t.anyAxis(x.shape, t.asInt(dim)); !slices.Contains(order, axis) {
			order = append(order, axis)
		}
	}
	if len(order) != len(x.shape) {
		t.refuse("does not name each axis once")
	}
	return t.reorder(x, order)
}

func (t *translator) reorder(x value, order []int) value {
	var s shape
	held := []int{0}
	for _, axis := range order {
		if s = append(s, x.shape[axis]); x.shape[axis] != rows {
			held = append(held, x.shape.held(axis))
		}
	}
	if slices.IsSorted(held) {
		return x.reshaped(s)
	}
	return t.function(s, []value{x}, func(in []*graph.Node) *graph.Node { return graph.TransposeAllAxes(in[0], held...) })
}

// joining translates cat, or stack, which makes a new axis first.
func joining(defaultDim int, stack bool) func(*translator) value {
	return func(t *translator) value {
		var parts []value
		for _, arg := range t.list("tensors") {
			part := t.withRows(t.asValue(arg))
			if stack {
				axis := t.anyAxis(part.shape.padded(len(part.shape)+1), t.int("dim", defaultDim))
				part.shape = slices.Insert(slices.Clone(part.shape), axis, 1)
			}
			parts = append(parts, part)
		}
		t.kindOf(parts)
		return t.join(parts, t.axis(parts[0].shape, t.int("dim", defaultDim)))
	}
}

func (t *translator) join(parts []value, axis int) value {
	s := parts[0].shape.with(axis, 0)
	for _, part := range parts {
		if len(part.shape) != len(s) || !slices.Equal(part.shape.without(axis), s.without(axis)) {
			t.refuse("joins tensors of different shapes")
		}
		s[axis] += part.shape[axis]
	}
	switch {
	case len(parts) == 1:
		return parts[0]
	case s[:axis].width() == 1: // then the parts' flattened rows follow one another
		return t.emit(Concat{}, t.kindOf(parts), s, parts...)
	}
	return t.function(s, parts, func(in []*graph.Node) *graph.Node { return graph.Concatenate(in, s.held(axis)) })
}

// repeat reads how often each axis is repeated off the result's shape.
func (t *translator) repeat() value {
	x, s := t.rows("input"), t.recordedShape()
	if len(s) < len(x.shape) || x.shape.padded(len(s)).rowAxis() != s.rowAxis() {
		t.refuseMixing()
	}
	x.shape = x.shape.padded(len(s))
	for axis, n := range s {
		if copies := n / x.shape[axis]; copies > 1 {
			x = t.take(x, axis, slices.Repeat([]span{{0, x.shape[axis]}}, min(copies, maxSpans+1)))
		}
	}
	return x
}
