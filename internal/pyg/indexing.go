package pyg

import (
	"slices"

	"github.com/gomlx/gomlx/core/graph"
)

// span is a range of places along an axis, without its end.
type span struct{ from, to int }

const maxSpans = 4096

// take keeps the given parts of an axis.
func (t *translator) take(x value, axis int, spans []span) value {
	if len(spans) > maxSpans {
		t.refuse("picks more separate columns than the limit of %d", maxSpans)
	}
	s := x.shape.with(axis, 0)
	for _, part := range spans {
		if part.from < 0 || part.from >= part.to || part.to > x.shape[axis] {
			t.refuse("picks nothing, or beyond the %d places of an axis", x.shape[axis])
		}
		s[axis] += part.to - part.from
	}
	if len(spans) == 1 && s[axis] == x.shape[axis] {
		return x
	}
	return t.function(s, []value{x}, func(in []*graph.Node) *graph.Node {
		parts := make([]*graph.Node, len(spans))
		for i, part := range spans {
			parts[i] = graph.SliceAxis(in[0], s.held(axis), graph.AxisRange(part.from, part.to))
		}
		return graph.Concatenate(parts, s.held(axis))
	})
}

// pick is take for single places, which count from the end if negative.
func (t *translator) pick(x value, axis int, places ...int) value {
	var spans []span
	for _, place := range places {
		if place < 0 {
			place += x.shape[axis]
		}
		if last := len(spans) - 1; last >= 0 && spans[last].to == place {
			spans[last].to++
		} else {
			spans = append(spans, span{place, place + 1})
		}
	}
	return t.take(x, axis, spans)
}

// drop picks one place, and leaves the axis out.
func (t *translator) drop(x value, axis, place int) value {
	return t.pick(x, axis, place).reshaped(x.shape.without(axis))
}

// subscript translates x[index].
func (t *translator) subscript() value {
	x, index := t.value("input"), t.list("index")
	switch {
	case x.kind == edgeList && len(index) > 0 && isNumber(index[0]) && takesAll(index[1:]):
		return endOf(x, t.asInt(index[0]))
	case len(index) > 0 && isTensor(index[0]) && takesAll(index[1:]):
		return t.lookUp(x, t.asValue(index[0]))
	}
	x = t.withRows(x)
	for i, axis := 0, 0; i < len(index); i++ {
		switch entry := index[i]; {
		case entry == nil:
			x.shape = slices.Insert(slices.Clone(x.shape), axis, 1)
		case entry == "ellipsis":
			later := slices.DeleteFunc(slices.Clone(index[i+1:]), func(entry any) bool { return entry == nil })
			axis = max(len(x.shape)-len(later), axis) - 1
		case takesAll(index[i : i+1]):
			t.anyAxis(x.shape, axis)
		case isNumber(entry):
			x = t.drop(x, t.axis(x.shape, axis), t.asInt(entry))
			axis--
		default:
			x = t.pick(x, axis, t.places(entry, x.shape[t.axis(x.shape, axis)])...)
		}
		axis++
	}
	return x
}

func isNumber(arg any) bool {
	_, is := arg.(float64)
	return is
}

func isTensor(arg any) bool {
	object, _ := arg.(map[string]any)
	return object["step"] != nil
}

// bounds returns a slice's start, stop and step, or nil for anything else.
func bounds(arg any) []any {
	object, _ := arg.(map[string]any)
	if list, _ := object["slice"].([]any); len(list) == 3 {
		return list
	}
	return nil
}

// takesAll reports whether each entry of an index is : or :num_nodes.
func takesAll(index []any) bool {
	return !slices.ContainsFunc(index, func(entry any) bool {
		b := bounds(entry)
		return b == nil || b[0] != nil && b[0] != 0.0 || b[1] != nil && b[1] != "nodes" || b[2] != nil
	})
}

// places lists what a slice, a list or a constant tensor picks from an axis of that size.
func (t *translator) places(entry any, size int) (places []int) {
	if b := bounds(entry); b != nil {
		bound := func(arg any, otherwise int) int {
			if arg == nil {
				return otherwise
			}
			n := t.asInt(arg)
			if n < 0 {
				n += size
			}
			return max(0, min(n, size))
		}
		for i, stop, step := bound(b[0], 0), bound(b[1], size), max(bound(b[2], 1), 1); i < stop; i += step {
			places = append(places, i)
		}
		return places
	}
	if list, isList := entry.([]any); isList {
		for _, place := range list {
			places = append(places, t.asInt(place))
		}
		return places
	}
	v := t.asValue(entry)
	if v.kind != weight || len(v.shape) != 1 {
		t.refuse("is not supported with an index that depends on the graph")
	}
	for i, x := range t.Weights[v.tensor.Name].Data {
		if !v.isBool {
			places = append(places, t.asInt(float64(x)))
		} else if x != 0 {
			places = append(places, i)
		}
	}
	return places
}

// lookUp translates x[index], where the index has rows.
func (t *translator) lookUp(x, index value) value {
	switch {
	case x.kind == weight:
		return t.embed(index, x)
	case x.kind == onNodes && index.kind == edgeEnd && x.shape[0] == rows:
		return t.emit(Gather{index.target}, onEdges, x.shape, x)
	}
	t.withRows(x)
	t.refuseMixing()
	return value{}
}

func (t *translator) indexSelect() value {
	x, index := t.value("input"), t.value("index")
	if index.kind == weight {
		axis := t.axis(t.withRows(x).shape, t.int("dim", 0))
		return t.pick(x, axis, t.places(t.params["index"], x.shape[axis])...)
	}
	if x.kind == onNodes && index.kind == edgeEnd && t.anyAxis(x.shape, t.int("dim", 0)) == x.shape.rowAxis() {
		return t.emit(Gather{index.target}, onEdges, x.shape, x)
	}
	return t.lookUp(x, index)
}

// split translates one of the results of split or chunk.
func (t *translator) split() value {
	x, part := t.rows("input"), max(0, min(t.step.Part, maxNumbers))
	axis := t.axis(x.shape, t.int("dim", 0))
	all, size, from := x.shape[axis], 0, 0
	if sizes, isList := t.params["sizes"].([]any); isList {
		for _, next := range sizes[:min(part+1, len(sizes))] {
			from, size = from+size, t.asInt(next)
		}
	} else {
		if size = max(t.int("sizes", 1), 1); plainName(t.step.Op) == "chunk" {
			size = (all + size - 1) / size
		}
		from = part * size
	}
	return t.take(x, axis, []span{{from, min(from+size, all)}})
}

func (t *translator) unbind() value {
	x := t.value("input")
	if x.kind == edgeList && t.int("dim", 0) == 0 {
		return endOf(x, t.step.Part)
	}
	return t.drop(x, t.axis(t.withRows(x).shape, t.int("dim", 0)), t.step.Part)
}

func (t *translator) narrow() value {
	x := t.rows("input")
	axis, start := t.axis(x.shape, t.int("dim", 0)), t.int("start", 0)
	if start < 0 {
		start += x.shape[axis]
	}
	return t.take(x, axis, []span{{start, start + t.int("length", 0)}})
}
