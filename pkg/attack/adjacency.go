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

// MaxDenseNodes is the largest graph for PGD, MinMax and Meta. Each of their steps
// looks at every pair of nodes, and a matrix of those takes 256 MB at this size.
const MaxDenseNodes = 8000

// ErrTooLarge is wrapped by the error for a graph with more than MaxDenseNodes.
var ErrTooLarge = errors.New("attack: graph too large")

func checkDense(method string, g *graphs.Graph) error {
	if n := g.NumNodes(); n > MaxDenseNodes {
		return fmt.Errorf("%w: %s needs matrices of nodes x nodes, %.1f GB each for these %d nodes, "+
			"and takes %d at most; search, prbcd, grbcd, rewire and dice fit any graph",
			ErrTooLarge, method, 4*float64(n)*float64(n)/1e9, n, MaxDenseNodes)
	}
	return nil
}

// slopeVisitor is shown a pair, how far it is flipped, and a loss's derivative along
// flipping it further. It returns the slope at or below which it needs no more pairs.
type slopeVisitor func(f softFlip, slope float32) (floor float32)

// adjacency is a graph's dense matrix under soft flips. Row v, column u has the
// summed magnitudes of the weights of the edges from u to v. The diagonal is 0.
type adjacency struct {
	graph  *graphs.Graph
	links  []softFlip // the graph's own, not flipped
	matrix *tensors.Tensor
	flips  []softFlip
}

// newAdjacency returns the matrix of a graph that has passed checkDense.
func newAdjacency(g *graphs.Graph) (*adjacency, error) {
	n := g.NumNodes()
	a := &adjacency{graph: g, matrix: tensors.FromShape(device.Shape(n, n))}
	return a, tensors.MutableFlatData(a.matrix, func(matrix []float32) {
		for l := range g.Links() {
			a.links = append(a.links, newSoftFlip(l, 0))
			a.write(matrix, l, 1)
		}
	})
}

// place returns where the edges from u to v are in the matrix.
func (a *adjacency) place(u, v int) int { return v*a.graph.NumNodes() + u }

// weight returns the entry for the edges from u to v when their link is present.
func (a *adjacency) weight(u, v int) (sum float32) {
	for e := (graphs.Edge{Source: u, Target: v}); ; e.Copy++ {
		id := a.graph.EdgeID(e)
		if id == graphs.Absent && e.Copy > 0 {
			return sum
		}
		sum += magnitude(a.graph.Weight(id))
	}
}

func magnitude(x float32) float32 { return max(x, -x) }

// write gives a link that strength.
func (a *adjacency) write(matrix []float32, l graphs.Link, strength float32) {
	if matrix[a.place(l.U, l.V)] = strength * a.weight(l.U, l.V); !a.graph.Directed() {
		matrix[a.place(l.V, l.U)] = strength * a.weight(l.V, l.U)
	}
}

// set replaces the flips.
func (a *adjacency) set(flips []softFlip) error {
	return tensors.MutableFlatData(a.matrix, func(matrix []float32) {
		flip := func(l graphs.Link, amount float32) {
			if a.graph.Linked(l.U, l.V) {
				amount = 1 - amount
			}
			a.write(matrix, l, amount)
		}
		for _, f := range a.flips {
			flip(f.link(), 0)
		}
		for _, f := range flips {
			flip(f.link(), f.amount)
		}
		a.flips = slices.Clone(flips)
	})
}

// slopes runs a program from the matrix and more arguments to a loss's gradient. It
// visits the pairs that are flipped or linked, and then each other one above the floor.
func (a *adjacency) slopes(gradient *device.Program, more []*tensors.Tensor, visit slopeVisitor) error {
	out, err := gradient.Run(append([]*tensors.Tensor{a.matrix}, more...)...)
	if err != nil {
		return err
	}
	defer device.Free(out...)
	return tensors.ConstFlatData(out[0], func(gradient []float32) {
		floor, seen := float32(math.Inf(-1)), map[graphs.Link]bool{}
		for _, f := range slices.Concat(a.flips, a.links) {
			if !seen[f.link()] {
				seen[f.link()], floor = true, visit(f, a.slopeOf(gradient, f.link()))
			}
		}
		a.scan(gradient, floor, func(f softFlip, slope float32) float32 {
			if !seen[f.link()] {
				floor = visit(f, slope)
			}
			return floor
		})
	})
}

func (a *adjacency) slopeOf(gradient []float32, l graphs.Link) float32 {
	slope := gradient[a.place(l.U, l.V)] * a.weight(l.U, l.V)
	if !a.graph.Directed() {
		slope += gradient[a.place(l.V, l.U)] * a.weight(l.V, l.U)
	}
	if a.graph.Linked(l.U, l.V) {
		return -slope
	}
	return slope
}

// scan visits each pair above the floor, as if none were linked.
func (a *adjacency) scan(gradient []float32, floor float32, visit slopeVisitor) {
	n, weight := a.graph.NumNodes(), magnitude(a.graph.Weight(graphs.Absent))
	if a.graph.Directed() {
		for place, slope := range gradient {
			if slope *= weight; slope > floor && place%n != place/n {
				floor = visit(newSoftFlip(graphs.Link{U: place % n, V: place / n}, 0), slope)
			}
		}
		return
	}
	const tile = 64 // which keeps the reads down the columns in the cache
	for top := 0; top < n; top += tile {
		for left := top; left < n; left += tile {
			for u := top; u < min(top+tile, n); u++ {
				for v := max(left, u+1); v < min(left+tile, n); v++ {
					if slope := weight * (gradient[u*n+v] + gradient[v*n+u]); slope > floor {
						floor = visit(newSoftFlip(graphs.Link{U: u, V: v}, 0), slope)
					}
				}
			}
		}
	}
}
