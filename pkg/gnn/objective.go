package gnn

import (
	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/layout/whole"
	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// objective is the loss that a training lowers.
type objective struct {
	*engine.Bound
	classes int
	units   units
	// classWeights are as in PyTorch's cross_entropy, or nil if all are equal.
	classWeights []float32
}

// meanLoss traces the cross-entropy of some nodes on their joint receptive
// field. There is dropout unless random is nil.
func (o objective) meanLoss(t *device.Trace, nodes []int, learned []*graph.Node, random *ops.Random) *graph.Node {
	logits := whole.Around(t, o.Bound, nodes, o.units.trace(t, o.Learned, learned), random)

	labels := make([]int, len(nodes))
	for row, v := range nodes {
		labels[row] = o.Graph.Labels()[v]
	}
	targets := ops.OneHot(t, labels, o.classes, ops.Dim(logits, 0))
	if o.classWeights == nil {
		return graph.DivScalar(ops.CrossEntropy(logits, targets), len(nodes))
	}
	targets = graph.Mul(targets, t.Floats(o.classWeights, o.classes, 1))
	return graph.Div(ops.CrossEntropy(logits, targets), graph.ReduceAllSum(targets))
}
