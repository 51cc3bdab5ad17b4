package ops

import (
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
	x := &Index{trace: t, of: of, groups: groups, same: len(of) == groups && ascendsByOne(of), orphan: slices.Contains(of, None)}
	if t.Device.FixedShapes() { // the data must not change the program
		x.same, x.orphan = false, true
	}
	if x.orphan {
		of = replaceNone(of, int32(groups))
	}
	if !x.same {
		x.fed = t.Indices(of)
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
func (x *Index) Items() int {
	if x.late {
		return Dim(x.fed, 0)
	}
	return len(x.of)
}

// Groups returns the number of groups.
func (x *Index) Groups() int { return x.groups }

// Gather gives each item its group's row of values, or zeros.
func (x *Index) Gather(values *graph.Node) *graph.Node {
	if x.same {
		return values
	}
	return x.apply(values, x.gather, x.sum)
}

// Sum gives each group the sum of its items' rows of values.
func (x *Index) Sum(values *graph.Node) *graph.Node {
	if x.same {
		return values
	}
	return x.apply(values, x.sum, x.gather)
}

func (x *Index) apply(values *graph.Node, forward, backward func(*graph.Node) *graph.Node) *graph.Node {
	if x.trace.ForwardOnly {
		return forward(values)
	}
	return WithGradient(values, forward, backward)
}

// Max gives each group the largest of its items' values, without a gradient.
// An empty group gets the lowest float32.
func (x *Index) Max(values *graph.Node) *graph.Node {
	if !x.same && x.trace.ForwardOnly {
		return x.reduce(values, maximising)
	}
	return x.reduce(graph.StopGradient(values), maximising)
}

func (x *Index) gather(values *graph.Node) *graph.Node {
	if x.orphan {
		values = Stacked(values, filled(values, 1, 0))
	}
	return take(values, x.fed)
}

func (x *Index) sum(values *graph.Node) *graph.Node { return x.reduce(values, summing) }

func (x *Index) reduce(values *graph.Node, r reduction) *graph.Node {
	const scatterCost = 8 // an item scattered, in groups gathered
	if x.same {
		return values
	}
	// An accelerator skips an item whose row is out of range, as None's is. A spare
	// row for those would have all the padding queue for one address.
	if x.late || x.trace.Device.Accelerated() {
		return r.scatter(filled(values, x.groups, r.empty), x.fed, values, false, false)
	}
	if x.trace.Device.FixedShapes() || scatterCost*len(x.of) < x.groups {
		return Rows(r.scatter(filled(values, x.groups+1, r.empty), x.fed, values, false, false), 0, x.groups)
	}
	s := x.inOrder()
	if s.single != nil {
		return pick(values, s.single, r.empty)
	}
	return pick(s.bands.reduce(pick(values, s.items, r.empty), r), s.places, r.empty)
}

func (x *Index) inOrder() *sortedIndex {
	if x.sorted == nil {
		x.sorted = sortIndex(x.of, x.groups)
	}
	return x.sorted
}

// pick gathers rows that are constants of the program, with empty for None.
func pick(values *graph.Node, rows []int32, empty float64) *graph.Node {
	last := int32(Dim(values, 0))
	if ascendsByOne(rows) {
		return Rows(values, 0, len(rows))
	}
	if slices.Contains(rows, None) {
		values, rows = Stacked(values, filled(values, 1, empty)), replaceNone(rows, last)
	}
	return take(values, constantRows(values, rows))
}

func constantRows(like *graph.Node, rows []int32) *graph.Node {
	return graph.ConstTensor(like.Graph(), tensors.FromFlatDataAndDimensions(rows, len(rows), 1))
}

// take gathers rows. The Go backend's plain Gather allocates for every call,
// and is the faster only for single numbers. GoMLX cannot differentiate slices
// of a single row.
func take(values, rows *graph.Node) *graph.Node {
	if min(Dim(values, 0), Dim(values, 1)) == 1 {
		return graph.Gather(values, rows)
	}
	return graph.Reshape(graph.GatherSlices(values, []int{0}, rows, []int{1}, false), Dim(rows, 0), -1)
}

func ascendsByOne(rows []int32) bool {
	for i, row := range rows {
		if int(row) != i {
			return false
		}
	}
	return true
}

func replaceNone(rows []int32, with int32) []int32 {
	rows = slices.Clone(rows)
	for i, row := range rows {
		if row == None {
			rows[i] = with
		}
	}
	return rows
}
