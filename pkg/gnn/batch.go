package gnn

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// batch is what BatchNorm needs in a step of training. The pass then has every
// node of the graph at every level, and the same list of all its edges at every hop.
type batch struct {
	nodes, edges int
	// averages has the next value of each running average, by its weight's name.
	averages map[string]*graph.Node
}

func newBatch(g *graphs.Graph) *batch {
	return &batch{nodes: g.NumNodes(), edges: g.NumEdges(), averages: map[string]*graph.Node{}}
}

// isRunningAverage reports whether a buffer is a BatchNorm's.
func isRunningAverage(s engine.WeightSpec) bool {
	return strings.HasSuffix(s.Name, runningMean) || strings.HasSuffix(s.Name, runningVariance)
}

// members says which rows are the graph's nodes or edges, and not padding or
// added self-loops. It returns a column of 1 and 0, and the number of ones.
func (b *batch) members(p *engine.Pass, ofEdges bool) (isMember *graph.Node, count int) {
	if ofEdges {
		return p.Hop(0).Strengths(engine.OwnLoops), b.edges
	}
	rows := ops.Padded(p.Trace.Device, b.nodes)
	return p.Trace.Floats(ops.Pad(slices.Repeat([]float32{1}, b.nodes), rows, 0), rows, 1), b.nodes
}

// moments returns the mean and the variance of the members of rows [rows, width], each as [width].
func moments(rows, isMember *graph.Node, count int) (mean, variance *graph.Node) {
	shares := graph.DivScalar(isMember, max(count, 1))
	mean = graph.ReduceSum(graph.Mul(rows, shares), 0)
	deviations := graph.Sub(rows, graph.InsertAxes(mean, 0))
	return mean, graph.ReduceSum(graph.Mul(graph.Square(deviations), shares), 0)
}

// average moves a running average towards value. A norm that is applied twice moves it twice.
func (b *batch) average(name string, stored, value *graph.Node, momentum float64) {
	before := cmp.Or(b.averages[name], stored)
	b.averages[name] = graph.Add(graph.MulScalar(before, 1-momentum), graph.MulScalar(value, momentum))
}

// inBatch is an architecture whose batch norms learn from a batch.
type inBatch struct {
	Architecture
	batch *batch
}

func (a inBatch) Forward(p Params, g Layout, x Nodes, classes int) Nodes {
	p.batch = a.batch
	return a.Architecture.Forward(p, g, x, classes)
}
