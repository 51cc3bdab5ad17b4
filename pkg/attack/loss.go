package attack

import (
	"fmt"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// Loss is what a gradient attack raises.
type Loss string

// The losses, each a mean over the targets.
const (
	// CE is the cross-entropy.
	CE Loss = "ce"
	// CW is Carlini and Wagner's: the best wrong logit less the right one.
	CW Loss = "cw"
	// Margin is the best wrong class's probability less the right one's.
	Margin Loss = "margin"
	// Masked is minus the right logit, over the targets that are still right. That
	// is what PyG's masked loss computes from logits.
	Masked Loss = "masked"
)

// confidence is the lead of a wrong class beyond which CW stops rising, as in
// the code of Xu et al.
const confidence = 50

// of traces the loss of logits [rows, classes], whose first rows are the nodes.
func (l Loss) of(t *device.Trace, s Scene, logits *graph.Node) *graph.Node {
	rows, labels := make([]int32, len(s.Targets)), make([]int, len(s.Targets))
	for i, v := range s.Targets {
		rows[i], labels[i] = int32(v), s.Labels[v]
	}
	logits = ops.NewIndex(t, rows, ops.Dim(logits, 0)).Gather(logits)
	oneHot := ops.OneHot(t, labels, ops.Dim(logits, 1), len(rows))
	if l == CE {
		return graph.DivScalar(ops.CrossEntropy(logits, oneHot), len(rows))
	}
	z, counted := graph.Transpose(logits, 0, 1), graph.ReduceSum(oneHot, 0)
	if l == Margin {
		z = graph.Softmax(z, 0)
	}
	right := graph.ReduceSum(graph.Mul(z, oneHot), 0)
	lead := graph.Sub(graph.ReduceMax(graph.Sub(z, graph.MulScalar(oneHot, 1e9)), 0), right)
	switch l {
	case CW, Margin:
		return graph.ReduceAllMean(graph.Mul(graph.MinScalar(lead, confidence), counted))
	case Masked:
		still := graph.StopGradient(graph.Mul(ops.Indicator(graph.IsNonPositive(lead)), counted))
		still = graph.Where(graph.IsZero(graph.ReduceAllSum(still)), counted, still)
		return graph.Neg(graph.Div(graph.ReduceAllSum(graph.Mul(right, still)), graph.ReduceAllSum(still)))
	}
	panic(fmt.Errorf("attack: unknown loss %q: use %s, %s, %s or %s", string(l), CE, CW, Margin, Masked))
}

// on returns the loss as slope.Slopes takes it.
func (l Loss) on(s Scene) func(*device.Trace, *graph.Node) *graph.Node {
	return func(t *device.Trace, logits *graph.Node) *graph.Node { return l.of(t, s, logits) }
}
