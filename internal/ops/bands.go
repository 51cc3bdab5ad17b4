package ops

import (
	"math"
	"slices"

	"github.com/gomlx/gomlx/core/graph"
)

// Band is some groups of Size items each, laid out as [Size, Groups]: all the
// groups' first items, then all their second items, and so on.
type Band struct{ Size, Groups int }

// Bands is a grouping that needs no index, since each band is a dense block.
// The Go backend reduces a block's leading axis many times faster than it
// scatters. Its methods have no gradient of their own: see WithGradient.
type Bands []Band

// NewBands returns bands for groups of the given sizes, which must descend. A
// group is padded to a larger size while its band's padding stays within slack
// items, which is what the operations of another band would cost.
func NewBands(sizes []int, slack int) (bands Bands) {
	padding := 0
	for len(sizes) > 0 {
		size, count := max(sizes[0], 1), 1
		for count < len(sizes) && sizes[count] == sizes[0] {
			count++
		}
		if last := len(bands) - 1; last >= 0 && padding+count*(bands[last].Size-size) <= slack {
			padding += count * (bands[last].Size - size)
			bands[last].Groups += count
		} else {
			bands, padding = append(bands, Band{size, count}), 0
		}
		sizes = sizes[count:]
	}
	return bands
}

// Count returns the numbers of items and of groups.
func (bands Bands) Count() (items, groups int) {
	for _, b := range bands {
		items, groups = items+b.Size*b.Groups, groups+b.Groups
	}
	return items, groups
}

// Sum gives each group the sum of its items' rows of values.
func (bands Bands) Sum(values *graph.Node) *graph.Node { return bands.reduce(values, summing) }

// Max gives each group the largest of its items' values.
func (bands Bands) Max(values *graph.Node) *graph.Node { return bands.reduce(values, maximising) }

func (bands Bands) reduce(values *graph.Node, r reduction) *graph.Node {
	width, flat := Dim(values, 1), graph.Reshape(values, -1)
	var results []*graph.Node
	start := 0
	for _, b := range bands {
		block := Rows(flat, start, start+b.Size*b.Groups*width)
		if start += b.Size * b.Groups * width; b.Size > 1 {
			block = r.dense(graph.Reshape(block, b.Size, -1), 0)
		}
		results = append(results, block)
	}
	return graph.Reshape(Stacked(results...), -1, width)
}

// Spread gives each item its group's row of values.
func (bands Bands) Spread(values *graph.Node) *graph.Node {
	width, flat := Dim(values, 1), graph.Reshape(values, -1)
	var results []*graph.Node
	start := 0
	for _, b := range bands {
		block := Rows(flat, start, start+b.Groups*width)
		// Listing a block again and again saves a pass over it, but each mention has its cost.
		if start += b.Groups * width; b.Size <= 3+b.Groups*width/5 {
			results = append(results, slices.Repeat([]*graph.Node{block}, b.Size)...)
		} else {
			results = append(results, graph.Reshape(graph.BroadcastPrefix(block, b.Size), -1))
		}
	}
	return graph.Reshape(Stacked(results...), -1, width)
}

// reduction is one way to combine a group's items.
type reduction struct {
	empty   float64
	dense   func(x *graph.Node, axes ...int) *graph.Node
	scatter func(operand, indices, updates *graph.Node, sorted, unique bool) *graph.Node
}

var (
	summing    = reduction{0, graph.ReduceSum, graph.ScatterSum}
	maximising = reduction{-math.MaxFloat32, graph.ReduceMax, graph.ScatterMax}
)
