package attack

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gomlx/gomlx/core/tensors"

	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// MaxDenseNodes is the largest graph for PGD, MinMax and Meta. They need
// several nodes x nodes matrices, each 256 MB at this size.
const MaxDenseNodes = 8000

// ErrTooLarge is wrapped by the error for a graph with more than MaxDenseNodes.
var ErrTooLarge = errors.New("attack: graph too large")

// adjacency is a graph's dense matrix under soft flips.
type adjacency struct {
	graph  *graphs.Graph
	links  []softFlip // the graph's own, not flipped
	matrix *tensors.Tensor
	flips  []softFlip
}

func newAdjacency(method string, g *graphs.Graph) (*adjacency, error) {
	n := g.NumNodes()
	if n > MaxDenseNodes {
		return nil, fmt.Errorf("%w: %s needs matrices of nodes x nodes, %.1f GB each for these %d nodes, and takes %d at most; search, prbcd, grbcd, rewire and dice fit any graph",
			ErrTooLarge, method, 4*float64(n)*float64(n)/1e9, n, MaxDenseNodes)
	}
	a := &adjacency{graph: g, matrix: tensors.FromShape(device.Shape(n, n))}
	return a, tensors.MutableFlatData(a.matrix, func(matrix []float32) {
		for l := range g.Links() {
			a.links, matrix[l.U*n+l.V], matrix[l.V*n+l.U] = append(a.links, newSoftFlip(l, 0)), 1, 1
		}
	})
}

// set replaces the flips.
func (a *adjacency) set(flips []softFlip) error {
	n := a.graph.NumNodes()
	return tensors.MutableFlatData(a.matrix, func(matrix []float32) {
		write := func(f softFlip, amount float32) {
			u, v := int(f.u), int(f.v)
			if a.graph.Linked(u, v) {
				amount = 1 - amount
			}
			matrix[u*n+v], matrix[v*n+u] = amount, amount
		}
		for _, f := range a.flips {
			write(f, 0)
		}
		for _, f := range flips {
			write(f, f.amount)
		}
		a.flips = slices.Clone(flips)
	})
}

// slopes runs a program from the matrix and more arguments to a gradient. It
// calls visit for pairs u < v, with the derivative along flipping that pair: for
// those that are flipped or linked, and then for each other that is steeper than
// what visit last returned.
func (a *adjacency) slopes(gradient *device.Program, more []*tensors.Tensor, visit func(f softFlip, slope float32) (floor float32)) error {
	out, err := gradient.Run(append([]*tensors.Tensor{a.matrix}, more...)...)
	if err != nil {
		return err
	}
	defer device.Free(out...)
	n := a.graph.NumNodes()
	return tensors.ConstFlatData(out[0], func(g []float32) {
		floor, seen := float32(math.Inf(-1)), map[graphs.Link]bool{}
		for _, f := range slices.Concat(a.flips, a.links) {
			if u, v := int(f.u), int(f.v); !seen[f.link()] {
				slope := g[u*n+v] + g[v*n+u]
				if a.graph.Linked(u, v) {
					slope = -slope
				}
				seen[f.link()], floor = true, visit(f, slope)
			}
		}
		scan(g, n, floor, func(l graphs.Link, slope float32) float32 {
			if !seen[l] {
				floor = visit(newSoftFlip(l, 0), slope)
			}
			return floor
		})
	})
}

// scan goes tile by tile, since it reads the gradient down its columns too.
func scan(gradient []float32, n int, floor float32, visit func(l graphs.Link, slope float32) (floor float32)) {
	const tile = 64
	for top := 0; top < n; top += tile {
		for left := top; left < n; left += tile {
			for u := top; u < min(top+tile, n); u++ {
				for v := max(left, u+1); v < min(left+tile, n); v++ {
					if slope := gradient[u*n+v] + gradient[v*n+u]; slope > floor {
						floor = visit(graphs.Link{U: u, V: v}, slope)
					}
				}
			}
		}
	}
}
