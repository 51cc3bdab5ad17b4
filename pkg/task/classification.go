package task

import (
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// classification is the part of a Task that is the same whatever is classified.
// Its outputs are a logit for each class.
type classification struct {
	labels  []int
	classes []string
	// className also names a class that a model has and the data does not.
	className func(class int) string
	split     graphs.Split
	// weights are as in PyTorch's cross_entropy, or nil if all classes weigh the same.
	weights []float32
}

// Len implements Task.
func (c classification) Len() int { return len(c.labels) }

// Split implements Task.
func (c classification) Split() graphs.Split { return c.split }

// Labels implements Task.
func (c classification) Labels() []int { return c.labels }

// Classes implements Task.
func (c classification) Classes() []string { return c.classes }

// Loss implements Task, with the cross-entropy.
func (c classification) Loss(t *device.Trace, logits *graph.Node, items []int) *graph.Node {
	labels := make([]int, len(items))
	for row, item := range items {
		labels[row] = c.labels[item]
	}
	targets := ops.OneHot(t, labels, ops.Dim(logits, 1), ops.Dim(logits, 0)) // [classes, rows]
	if c.weights == nil {
		return graph.DivScalar(ops.CrossEntropy(logits, targets), len(items))
	}
	targets = graph.Mul(targets, t.Floats(c.weights, len(c.weights), 1))
	return graph.Div(ops.CrossEntropy(logits, targets), graph.ReduceAllSum(targets))
}

// balanced weighs a class without training items, which cannot be learned, as the largest.
func (c classification) balanced() classification {
	counts := CountByClass(c.labels, c.split.Train, len(c.classes))
	largest := slices.Max(counts)
	c.weights = slices.Repeat([]float32{1}, len(counts))
	for class, count := range counts {
		if count > 0 {
			c.weights[class] = float32(largest) / float32(count)
		}
	}
	return c
}

// CountByClass counts the items of each class, by true or predicted labels.
func CountByClass(labels, items []int, classes int) []int {
	counts := make([]int, classes)
	for _, item := range items {
		counts[labels[item]]++
	}
	return counts
}

// Predicted returns the most likely class of each row of logits [items, classes].
func Predicted(logits []float32, classes int) []int {
	labels := make([]int, 0, len(logits)/classes)
	for row := range slices.Chunk(logits, classes) {
		labels = append(labels, slices.Index(row, slices.Max(row)))
	}
	return labels
}
