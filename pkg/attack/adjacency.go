package attack

import (
	"errors"
	"fmt"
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
	nodes  int
	linked []bool // in the graph itself
	matrix *tensors.Tensor
	flips  []softFlip
}

func newAdjacency(method string, g *graphs.Graph) (*adjacency, error) {
	n := g.NumNodes()
	if n > MaxDenseNodes {
		return nil, fmt.Errorf("%w: %s needs matrices of nodes x nodes, %.1f GB each for these %d nodes, and takes %d at most; search, prbcd, grbcd, rewire and dice fit any graph",
			ErrTooLarge, method, 4*float64(n)*float64(n)/1e9, n, MaxDenseNodes)
	}
	a := &adjacency{nodes: n, linked: make([]bool, n*n), matrix: tensors.FromShape(device.Shape(n, n))}
	return a, tensors.MutableFlatData(a.matrix, func(matrix []float32) {
		for u := range n {
			for _, v := range g.Neighbours(u) {
				a.linked[u*n+v], matrix[u*n+v] = true, 1
			}
		}
	})
}

// set replaces the flips.
func (a *adjacency) set(flips []softFlip) error {
	return tensors.MutableFlatData(a.matrix, func(matrix []float32) {
		write := func(f softFlip, amount float32) {
			u, v := int(f.u), int(f.v)
			if a.linked[u*a.nodes+v] {
				amount = 1 - amount
			}
			matrix[u*a.nodes+v], matrix[v*a.nodes+u] = amount, amount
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
// calls visit for each pair u < v, with the derivative along flipping that pair.
func (a *adjacency) slopes(gradient *device.Program, more []*tensors.Tensor, visit func(f softFlip, slope float32)) error {
	out, err := gradient.Run(append([]*tensors.Tensor{a.matrix}, more...)...)
	if err != nil {
		return err
	}
	defer device.Free(out...)
	var inner error
	err = tensors.ConstFlatData(out[0], func(g []float32) {
		inner = tensors.ConstFlatData(a.matrix, func(matrix []float32) { a.scan(matrix, g, visit) })
	})
	return errors.Join(err, inner)
}

// scan goes tile by tile, since it reads the gradient down its columns too.
func (a *adjacency) scan(matrix, gradient []float32, visit func(f softFlip, slope float32)) {
	const tile = 32
	n := a.nodes
	for top := 0; top < n; top += tile {
		for left := top; left < n; left += tile {
			for u := top; u < min(top+tile, n); u++ {
				for v := max(left, u+1); v < min(left+tile, n); v++ {
					amount, slope := matrix[u*n+v], gradient[u*n+v]+gradient[v*n+u]
					if a.linked[u*n+v] {
						amount, slope = 1-amount, -slope
					}
					visit(softFlip{int32(u), int32(v), amount}, slope)
				}
			}
		}
	}
}
