package ops

import (
	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// Permutation reorders rows between two layouts that may both have padding.
// Padding gets a copy of any row, which is cheaper than the zeros of an Index.
type Permutation struct{ forward, backward *graph.Node }

// NewPermutation returns the one in which row i comes from row from[i] of n, or is padding.
func NewPermutation(t *device.Trace, from []int32, n int) Permutation {
	return Permutation{t.Indices(replaceNone(from, 0)), t.Indices(replaceNone(Inverse(from, n), 0))}
}

// Apply reorders the rows.
func (p Permutation) Apply(rows *graph.Node) *graph.Node { return take(rows, p.forward) }

// Undo puts them back.
func (p Permutation) Undo(rows *graph.Node) *graph.Node { return take(rows, p.backward) }
