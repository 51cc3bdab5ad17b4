package ops

import (
	"math"
	"math/bits"
	"slices"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// Index assigns each of some items to one of some groups, as edges are
// assigned to their source nodes. Gather and Sum go between the two, and each
// is the other's gradient.
//
// The Go backend scatters five times slower than it gathers. There, Sum sorts
// the groups by size and reduces each size as one dense block.
type Index struct {
	trace  *device.Trace
	of     []int32 // each item's group, or None
	groups int

	fed    *graph.Node // of, with None as the number of groups
	sorted *sortedIndex
	same   bool // whether item i is in group i, for all i
	orphan bool // whether some item may be in no group
	late   bool // whether the groups come only when the program runs
}

// None is the group of an item that belongs to none, such as padding.
const None = -1

// NewIndex returns the index in which item i belongs to group of[i]. It must
// be called outside any loop, where a trace can take inputs.
func NewIndex(t *device.Trace, of []int32, groups int) *Index {
	x := &Index{trace: t, of: of, groups: groups, same: len(of) == groups}
	rows := make([]int32, len(of))
	for i, group := range of {
		x.same = x.same && int(group) == i
		if rows[i] = group; group == None {
			x.orphan, rows[i] = true, int32(groups)
		}
	}
	if t.Device.FixedShapes() { // the data must not change the program
		x.same, x.orphan = false, true
	}
	if !x.same {
		x.fed = t.Indices(rows)
	}
	return x
}

// SameIndex returns the index in which each item is a group of its own.
func SameIndex() *Index { return &Index{same: true} }

// ArgumentIndex returns an index whose groups each run of the program gives, as
// a Column. Every item must be in a group.
func ArgumentIndex(t *device.Trace, items, groups int) *Index {
	return &Index{trace: t, groups: groups, fed: t.Argument(shapes.Make(dtypes.Int32, items, 1)), late: true}
}

// Column returns list as a tensor of n rows, the last of which hold filler.
func Column[T int32 | float32](list []T, n int, filler T) *tensors.Tensor {
	for len(list) < n {
		list = append(list, filler)
	}
	return tensors.FromFlatDataAndDimensions(list, n, 1)
}

// Items returns the number of items.
func (x *Index) Items() int { return len(x.of) }

// Gather gives each item its group's row of values, or zeros.
func (x *Index) Gather(values *graph.Node) *graph.Node {
	if x.same {
		return values
	}
	return WithGradient(values, x.gather, x.sum)
}

// Sum gives each group the sum of its items' rows of values.
func (x *Index) Sum(values *graph.Node) *graph.Node {
	if x.same {
		return values
	}
	return WithGradient(values, x.sum, x.gather)
}

// Max gives each group the largest of its items' values, without a gradient.
// An empty group gets the lowest float32.
func (x *Index) Max(values *graph.Node) *graph.Node {
	return x.reduce(graph.StopGradient(values), -math.MaxFloat32, graph.ReduceMax, graph.ScatterMax)
}

func (x *Index) gather(values *graph.Node) *graph.Node {
	if x.orphan {
		values = graph.Concatenate([]*graph.Node{values, filled(values, 1, 0)}, 0)
	}
	return graph.Gather(values, x.fed)
}

func (x *Index) sum(values *graph.Node) *graph.Node {
	return x.reduce(values, 0, graph.ReduceSum, graph.ScatterSum)
}

func (x *Index) reduce(values *graph.Node, empty float64,
	dense func(*graph.Node, ...int) *graph.Node,
	scatter func(operand, indices, updates *graph.Node, sorted, unique bool) *graph.Node,
) *graph.Node {
	const scatterCost = 8 // an item scattered, in groups gathered
	if x.same {
		return values
	}
	if x.late {
		return scatter(filled(values, x.groups, empty), x.fed, values, false, false)
	}
	if x.trace.Device.FixedShapes() || scatterCost*len(x.of) < x.groups {
		return Rows(scatter(filled(values, x.groups+1, empty), x.fed, values, false, false), 0, x.groups)
	}
	if x.sorted == nil {
		x.sorted = sortIndex(x.of, x.groups)
	}
	if x.sorted.single != nil {
		return pick(values, x.sorted.single, empty)
	}
	width := Dim(values, 1)
	values = pick(values, x.sorted.items, empty)
	var results []*graph.Node
	start := 0
	for _, b := range x.sorted.blocks {
		block := Rows(values, start, start+b.size*b.groups)
		start += b.size * b.groups
		results = append(results, graph.Reshape(dense(graph.Reshape(block, b.size, b.groups*width), 0), b.groups, width))
	}
	return pick(graph.Concatenate(results, 0), x.sorted.places, empty)
}

// pick gathers rows that are constants of the program, with empty for None.
func pick(values *graph.Node, rows []int32, empty float64) *graph.Node {
	last := int32(Dim(values, 0))
	if slices.Contains(rows, None) {
		values, rows = graph.Concatenate([]*graph.Node{values, filled(values, 1, empty)}, 0), slices.Clone(rows)
		for i, row := range rows {
			if row == None {
				rows[i] = last
			}
		}
	}
	return graph.Gather(values, graph.ConstTensor(values.Graph(), tensors.FromFlatDataAndDimensions(rows, len(rows), 1)))
}

func filled(like *graph.Node, rows int, value float64) *graph.Node {
	return graph.FillScalar(like.Graph(), device.Shape(rows, Dim(like, 1)), value)
}

// sortedIndex arranges items as a [size, groups] block for each size of group.
type sortedIndex struct {
	single []int32 // each group's item, if no group has two; then the rest is unset
	items  []int32
	blocks []struct{ size, groups int }
	places []int32 // each group's row among the reduced blocks
}

func sortIndex(of []int32, groups int) *sortedIndex {
	sizes := make([]int32, groups)
	for _, group := range of {
		if group != None {
			sizes[group]++
		}
	}
	s := &sortedIndex{places: slices.Repeat([]int32{None}, groups)}
	largest := int(slices.Max(sizes))
	if largest <= 1 {
		for item, group := range of {
			if group != None {
				s.places[group] = int32(item)
			}
		}
		return &sortedIndex{single: s.places}
	}
	count := make([]int, largest+1)
	for _, size := range sizes {
		count[size]++
	}
	firstItem, firstPlace := make([]int, largest+1), make([]int, largest+1)
	items, places := 0, 0
	for size := 1; size <= largest; size++ {
		if count[size] > 0 {
			firstItem[size], firstPlace[size] = items, places
			items, places = items+size*count[size], places+count[size]
			s.blocks = append(s.blocks, struct{ size, groups int }{size, count[size]})
		}
	}
	next := make([]int, groups) // where each group's next item goes
	for group, size := range sizes {
		if size > 0 {
			next[group], s.places[group] = firstItem[size], int32(firstPlace[size])
			firstItem[size]++
			firstPlace[size]++
		}
	}
	s.items = make([]int32, items)
	for item, group := range of {
		if group != None {
			s.items[next[group]] = int32(item)
			next[group] += count[sizes[group]]
		}
	}
	return s
}

// Padded returns the length to which an axis of n entries is padded on d. It
// is never 0, and with fixed shapes it takes four values for each doubling.
func Padded(d *device.Device, n int) int {
	if !d.FixedShapes() {
		return max(n, 1)
	}
	step := max(1<<bits.Len(uint(n))/8, 64)
	return (n/step + 1) * step
}

// Pad returns list, extended with filler to length n.
func Pad[T any](list []T, n int, filler T) []T {
	if len(list) == n {
		return list
	}
	return slices.Concat(list, slices.Repeat([]T{filler}, n-len(list)))
}

// FastOrder returns the order of items in which Sum needs no reordering on the
// Go backend. Every item must be in a group.
func FastOrder(of []int32, groups int) []int32 {
	if len(of) == 0 {
		return nil
	}
	s := sortIndex(of, groups)
	if s.single != nil {
		return slices.DeleteFunc(s.single, func(item int32) bool { return item == None })
	}
	return s.items
}

// Reordered returns list[order[0]], list[order[1]] and so on.
func Reordered[T any](list []T, order []int32) []T {
	result := make([]T, len(order))
	for i, from := range order {
		result[i] = list[from]
	}
	return result
}
