package gnn

import (
	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// objective is the loss that a training lowers.
type objective struct {
	*Binding
	units units
	// classWeights are as in PyTorch's cross_entropy, or nil if all are equal.
	classWeights []float32
}

// meanLoss traces the cross-entropy of some nodes on their joint receptive
// field. There is dropout unless random is nil.
func (o objective) meanLoss(t *device.Trace, nodes []int, learned []*graph.Node, random *ops.Random) *graph.Node {
	m := o.model
	p := &pass{trace: t, random: random, hops: make([]hop, max(m.hops, 1))}
	rows := oneGroup(nodes)
	for l := m.hops - 1; l >= 0; l-- {
		var w *wiring
		rows, w = expand(o.graph, rows)
		p.hops[l] = newFlatHop(p, w, len(rows.nodes))
	}
	inputs := p.padded(rows.nodes)
	p.setDegrees(o.graph, inputs)
	logits := o.logits(p, inputs, o.units.trace(t, m, learned))

	labels := make([]int, len(nodes))
	for row, v := range nodes {
		labels[row] = o.graph.Labels()[v]
	}
	targets := ops.OneHot(t, labels, m.classes, ops.Dim(logits, 0))
	if o.classWeights == nil {
		return graph.DivScalar(ops.CrossEntropy(logits, targets), len(nodes))
	}
	targets = graph.Mul(targets, t.Floats(o.classWeights, m.classes, 1))
	return graph.Div(ops.CrossEntropy(logits, targets), graph.ReduceAllSum(targets))
}
