package pyg

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// harmless are the keywords that change no value.
var harmless = []string{"inplace", "_stacklevel", "dtype", "device", "requires_grad", "memory_format", "layout"}

// numpySpellings are those that torch accepts too.
var numpySpellings = map[string]string{"axis": "dim", "keepdims": "keepdim"}

// bind names the present step's arguments, and refuses any that params lacks.
// A last parameter that starts with * takes all further ones, as a list.
func (t *translator) bind(params string) {
	names, args := strings.Fields(params), t.step.Args
	t.params = map[string]any{}
	rest, variadic := "", false
	if len(names) > 0 {
		rest, variadic = strings.CutPrefix(names[len(names)-1], "*")
	}
	if last := len(names) - 1; variadic {
		t.params[rest], args = args[min(last, len(args)):], args[:min(last, len(args))]
	}
	if len(args) > len(names) {
		t.refuse("is not supported with %d arguments", len(args))
	}
	for i, arg := range args {
		t.params[names[i]] = arg
	}
	for _, name := range slices.Sorted(maps.Keys(t.step.Kwargs)) {
		arg := t.step.Kwargs[name]
		if usual, found := numpySpellings[name]; found {
			name = usual
		}
		if arg != nil && !variadic && !slices.Contains(names, name) && !slices.Contains(harmless, name) {
			t.refuse("is not supported with the argument %s", name)
		}
		t.params[name] = arg
	}
}

func (t *translator) has(name string) bool { return t.params[name] != nil }

func (t *translator) flag(name string) bool { return t.params[name] == true }

func (t *translator) text(name string) string {
	text, _ := t.params[name].(string)
	return text
}

func (t *translator) float(name string, otherwise float64) float64 {
	if !t.has(name) {
		return otherwise
	}
	return t.asFloat(t.params[name])
}

func (t *translator) int(name string, otherwise int) int {
	if !t.has(name) {
		return otherwise
	}
	return t.asInt(t.params[name])
}

// list returns an argument's elements, or else the argument alone.
func (t *translator) list(name string) []any {
	if list, isList := t.params[name].([]any); isList || !t.has(name) {
		return list
	}
	return []any{t.params[name]}
}

func (t *translator) asFloat(arg any) float64 {
	switch arg := arg.(type) {
	case float64:
		return arg
	case bool:
		if arg {
			return 1
		}
		return 0
	case string:
		if x, err := strconv.ParseFloat(arg, 64); err == nil { // inf, which JSON lacks
			return x
		}
	}
	if arg == "nodes" || arg == "varies" {
		t.refuse("computes with the number of nodes or edges, which is not supported")
	}
	t.refuse("needs a plain number where it got something else, such as a tensor")
	return 0
}

func (t *translator) asInt(arg any) int {
	x := t.asFloat(arg)
	if x != math.Trunc(x) {
		t.refuse("has %v in place of a whole number", x)
	}
	return int(max(-math.MaxInt32, min(x, math.MaxInt32))) // a slice may end anywhere
}

// value returns a tensor or a number, or the kind none.
func (t *translator) value(name string) value { return t.asValue(t.params[name]) }

func (t *translator) asValue(arg any) value {
	switch arg := arg.(type) {
	case nil:
		return value{}
	case map[string]any:
		step := t.asInt(arg["step"])
		if step < 0 || step >= len(t.values) {
			t.refuse("uses the step %d, which does not come before it", step)
		}
		return t.values[step]
	}
	return numberOf(t.asFloat(arg))
}

// rows returns an argument that must have a row for each node or edge.
func (t *translator) rows(name string) value { return t.withRows(t.value(name)) }

func (t *translator) withRows(v value) value {
	switch v.kind {
	case onNodes, onEdges:
	case edgeList, edgeEnd:
		t.refuse("computes with edge_index in a way that is not supported: edit the graph before the export")
	default:
		t.refuse("is supported only on a tensor with a row for each node or edge")
	}
	return v
}

// axis returns the axis that an argument names, which must not be that of the rows.
func (t *translator) axis(s shape, dim int) int {
	axis := t.anyAxis(s, dim)
	if s[axis] == rows {
		t.refuseMixing()
	}
	return axis
}

func (t *translator) anyAxis(s shape, dim int) int {
	if dim < -len(s) || dim >= len(s) {
		t.refuse("names the axis %d of %d", dim, len(s))
	}
	return (dim + len(s)) % len(s)
}
