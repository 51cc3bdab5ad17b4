package trial

import (
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/layout/flat"
	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// bundleSize is the number of edges into one row that are reduced as a dense
// block. Only the results are scattered, which the Go backend is slow at.
const bundleSize = 4

// bundles lists a hop's edges on the host. A row's first edge is its added
// self-loop, and its last bundle is padded.
type bundles struct {
	// For each edge: its source row, and its id unless edges carry nothing.
	sources, ids []int32
	// For each bundle: its target row, its edges and those of the row's later
	// bundles, and 1 if it is the row's first.
	targets       []int32
	left, isFirst []float32

	transposed []int32 // room for byPlace
}

// close makes bundles into row of the edges appended since the last call.
func (b *bundles) close(row int32) {
	isFirst := float32(1)
	for left := len(b.sources) - bundleSize*len(b.targets); left > 0; left -= bundleSize {
		b.targets, b.left, b.isFirst = append(b.targets, row), append(b.left, float32(left)), append(b.isFirst, isFirst)
		isFirst = 0
	}
	for len(b.sources)%bundleSize != 0 {
		b.sources = append(b.sources, 0)
	}
	for len(b.ids)%bundleSize != 0 {
		b.ids = append(b.ids, flat.NoEdge)
	}
}

// arguments returns the lists as a hop with room for n bundles takes them.
func (b *bundles) arguments(g *graphs.Graph, n int) []*tensors.Tensor {
	arguments := []*tensors.Tensor{
		ops.Column(b.byPlace(b.sources, n), n*bundleSize, 0),
		ops.Column(b.targets, n, 0),
		ops.Column(b.left, n, 0),
		ops.Column(b.isFirst, n, 0),
	}
	if engine.KindOf(g).Columns() > 0 {
		ids := b.byPlace(ops.Pad(b.ids, n*bundleSize, flat.NoEdge), n)
		arguments = append(arguments, flat.DataArgument(g, ids, n*bundleSize))
	}
	return arguments
}

// wiring returns the same edges for a flat hop. Self is as in flat.Wiring.
func (b *bundles) wiring(g *graphs.Graph, self []int32) *flat.Wiring {
	w := flat.NewWiring(g, len(self), len(b.sources))
	copy(w.Self, self)
	for i, target := range b.targets {
		first := i * bundleSize
		for e := first; e < first+min(int(b.left[i]), bundleSize); e++ {
			switch {
			case e == first && b.isFirst[i] == 1:
				w.AddLoop(int(target))
			case w.ID == nil:
				w.Add(int(b.sources[e]), int(target), 0, flat.NoEdge)
			default:
				w.Add(int(b.sources[e]), int(target), 0, int(b.ids[e]))
			}
		}
	}
	w.Sort()
	return w
}

func (b *bundles) forget() {
	b.sources, b.ids, b.targets, b.left, b.isFirst = b.sources[:0], b.ids[:0], b.targets[:0], b.left[:0], b.isFirst[:0]
}

// byPlace transposes [n, bundleSize] to [bundleSize, n], since a leading axis is
// reduced fastest. The result is valid until the next call.
func (b *bundles) byPlace(ofEdges []int32, n int) []int32 {
	b.transposed = append(b.transposed[:0], make([]int32, n*bundleSize)...)
	for e, value := range ofEdges {
		b.transposed[e%bundleSize*n+e/bundleSize] = value
	}
	return b.transposed
}

// newBundledHop returns a flat hop of n bundles whose wiring each run of the program
// gives. Its arguments are each target row's source row, and then bundles.arguments.
func newBundledHop(p *engine.Pass, sourceRows, targetRows, n int) *flat.Hop {
	t := p.Trace
	h := &flat.Hop{Pass: p, Selves: ops.ArgumentIndex(t, targetRows, sourceRows)}
	h.Sources = ops.ArgumentIndex(t, n*bundleSize, sourceRows)
	h.Targets = bundleGrouping{ops.ArgumentIndex(t, n, targetRows)}
	left, isFirst := t.Argument(device.Shape(n, 1)), t.Argument(device.Shape(n, 1))
	h.Carried = flat.TakeData(p, n*bundleSize)

	var present []*graph.Node
	for place := range bundleSize {
		present = append(present, graph.ClipScalar(graph.SubScalar(left, place), 0, 1))
	}
	h.Added = ops.ZeroPadded(isFirst, n*bundleSize)
	h.Strength = graph.Sub(ops.Stacked(present...), h.Added)
	return h
}

// bundleGrouping is an ops.Grouping between [bundleSize x bundles, width] and [targets, width].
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
