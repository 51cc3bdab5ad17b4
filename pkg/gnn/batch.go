package gnn

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// batch is what BatchNorm needs in a step of training. The pass then has a row
// for every node of the graph at every level, followed by padding.
type batch struct {
	nodes int
	// shares is [rows, 1], with 1/nodes for a node and 0 for padding.
	shares *graph.Node
	// averages has the next value of each running average, by its weight's name.
	averages map[string]*graph.Node
}

func newBatch(t *device.Trace, nodes int) *batch {
	rows := ops.Padded(t.Device, nodes)
	shares := ops.Pad(slices.Repeat([]float32{1 / float32(nodes)}, nodes), rows, 0)
	return &batch{nodes: nodes, shares: t.Floats(shares, rows, 1), averages: map[string]*graph.Node{}}
}

// isRunningAverage reports whether a buffer is a BatchNorm's.
func isRunningAverage(s engine.WeightSpec) bool {
	return strings.HasSuffix(s.Name, runningMean) || strings.HasSuffix(s.Name, runningVariance)
}

// moments returns the mean and the variance over the nodes of rows [rows, width], each as [width].
func (b *batch) moments(rows *graph.Node) (mean, variance *graph.Node) {
	mean = graph.ReduceSum(graph.Mul(rows, b.shares), 0)
	deviations := graph.Sub(rows, graph.InsertAxes(mean, 0))
	return mean, graph.ReduceSum(graph.Mul(graph.Square(deviations), b.shares), 0)
}

// unbiased applies Bessel's correction, as torch does for the running variance alone.
func (b *batch) unbiased(variance *graph.Node) *graph.Node {
	return graph.MulScalar(variance, float64(b.nodes)/float64(b.nodes-1))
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
