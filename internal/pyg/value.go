package pyg

import "slices"

// value is what a recorded tensor, or a number among the arguments, stands for.
type value struct {
	kind  kind
	shape shape

	step    int     // in Network.Steps, of rows
	tensor  Tensor  // of a weight
	number  float64 // of a number; or of every element, if uniform
	uniform bool
	isBool  bool
	// isWeight marks the graph's own edge weights, whose sums the graph knows.
	isWeight bool

	loops  Loops // of an edgeList or an edgeEnd
	target bool  // of an edgeEnd
}

type kind int

const (
	none     kind = iota
	number        // a Python number
	weight        // a tensor that does not depend on the graph
	onNodes       // a row for each node
	onEdges       // a row for each edge
	edgeList      // edge_index
	edgeEnd       // one of its two rows
	nodeIDs       // 0, 1, 2 and so on, in a model without features
)

func (v value) hasRows() bool { return v.kind == onNodes || v.kind == onEdges }

// reshaped returns the same numbers in another shape.
func (v value) reshaped(s shape) value {
	v.shape = s
	return v
}

func numberOf(x float64) value { return value{kind: number, number: x} }

// shape is torch's, with rows for the axis of nodes or edges. A step holds that
// axis first, and the others flattened: [3, rows, 4] is a step of width 12.
type shape []int

const rows = -1

// inner returns the axes other than the rows.
func (s shape) inner() []int {
	return slices.DeleteFunc(slices.Clone(s), func(n int) bool { return n == rows })
}

// width saturates, so that a limit can be checked afterwards.
func (s shape) width() int {
	width := 1
	for _, n := range s.inner() {
		width = min(width*min(n, 2*maxFeatures), 2*maxFeatures)
	}
	return width
}

func (s shape) rowAxis() int { return slices.Index(s, rows) }

// held returns where an axis lies once the rows come first.
func (s shape) held(axis int) int {
	if axis < s.rowAxis() {
		return axis + 1
	}
	return axis
}

// with returns the shape with another size on one axis.
func (s shape) with(axis, n int) shape { return slices.Replace(slices.Clone(s), axis, axis+1, n) }

func (s shape) without(axis int) shape { return slices.Delete(slices.Clone(s), axis, axis+1) }

// padded returns the shape at a higher rank, as broadcasting aligns it.
func (s shape) padded(rank int) shape { return slices.Concat(slices.Repeat(shape{1}, rank-len(s)), s) }

// isMatrix reports whether the shape is [rows, width].
func (s shape) isMatrix() bool { return len(s) == 2 && s[0] == rows }

// recordedShape returns the present step's shape, which must have one axis of rows.
func (t *translator) recordedShape() shape { return t.shapeOf(t.step.Shape) }

func (t *translator) shapeOf(sizes []any) (s shape) {
	for _, size := range sizes {
		if size == "nodes" || size == "varies" {
			s = append(s, rows)
		} else if n := t.asInt(size); n > 0 {
			s = append(s, n)
		} else {
			t.refuse("is empty")
		}
	}
	if len(s.inner()) != len(s)-1 {
		t.refuseMixing()
	}
	if len(s) > maxRank {
		t.refuse("has %d axes, over the limit of %d", len(s), maxRank)
	}
	return s
}
