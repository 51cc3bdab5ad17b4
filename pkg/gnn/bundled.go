package gnn

import (
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// bundleSize is the number of edges into one row that are reduced as a dense
// block. Only the results are scattered, which the Go backend is slow at.
const bundleSize = 4

// bundles lists a bundledHop's edges on the host. A row's first edge is its
// self-loop, and its last bundle is padded.
type bundles struct {
	sources      []int32 // of each edge
	targets      []int32 // of each bundle
	used, isHead []float32
	transposed   []int32
}

// close makes bundles into row of the sources appended since the last call.
func (b *bundles) close(row int32) {
	isHead := float32(1)
	for left := len(b.sources) - bundleSize*len(b.targets); left > 0; left -= bundleSize {
		b.targets, b.used, b.isHead = append(b.targets, row), append(b.used, float32(left)), append(b.isHead, isHead)
		isHead = 0
	}
	for len(b.sources)%bundleSize != 0 {
		b.sources = append(b.sources, 0)
	}
}

// flush empties the lists into the arguments of a hop with room for n bundles.
func (b *bundles) flush(n int) []*tensors.Tensor {
	b.transposed = append(b.transposed[:0], make([]int32, n*bundleSize)...)
	for e, source := range b.sources {
		b.transposed[e%bundleSize*n+e/bundleSize] = source
	}
	arguments := []*tensors.Tensor{ops.Column(b.transposed, n*bundleSize, 0), ops.Column(b.targets, n, 0), ops.Column(b.used, n, 0), ops.Column(b.isHead, n, 0)}
	*b = bundles{b.sources[:0], b.targets[:0], b.used[:0], b.isHead[:0], b.transposed}
	return arguments
}

// bundledHop is a flatHop whose wiring each run of the program gives. Its edges
// are ordered by their place in a bundle, and then by bundle.
type bundledHop struct{ flatHop }

// newBundledHop takes as arguments each target row's source row, and then what
// bundles.flush returns.
func newBundledHop(p *pass, sourceRows, targetRows, n int) *bundledHop {
	t := p.trace
	h := &bundledHop{flatHop{pass: p, selves: ops.ArgumentIndex(t, targetRows, sourceRows), sources: ops.ArgumentIndex(t, n*bundleSize, sourceRows)}}
	h.group = bundleGrouping{ops.ArgumentIndex(t, n, targetRows)}
	used, isHead := t.Argument(device.Shape(n, 1)), t.Argument(device.Shape(n, 1))
	var present []*graph.Node
	for place := range bundleSize {
		present = append(present, graph.ClipScalar(graph.SubScalar(used, place), 0, 1))
	}
	h.isLoop = ops.ZeroPadded(isHead, n*bundleSize)
	h.link = graph.Sub(ops.Stacked(present...), h.isLoop)
	return h
}

type bundleGrouping struct{ targets *ops.Index }

func (g bundleGrouping) Gather(rows *graph.Node) *graph.Node {
	return graph.Reshape(graph.BroadcastPrefix(g.targets.Gather(rows), bundleSize), -1, ops.Dim(rows, 1))
}

func (g bundleGrouping) Sum(edges *graph.Node) *graph.Node {
	return g.targets.Sum(reduceBundles(edges, graph.ReduceSum))
}

func (g bundleGrouping) Max(edges *graph.Node) *graph.Node {
	return g.targets.Max(reduceBundles(edges, graph.ReduceMax))
}

func reduceBundles(edges *graph.Node, reduce func(*graph.Node, ...int) *graph.Node) *graph.Node {
	return graph.Reshape(reduce(graph.Reshape(edges, bundleSize, -1), 0), -1, ops.Dim(edges, 1))
}
