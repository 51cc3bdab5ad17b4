package explain

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

// Occlusion weighs an edge by how far the score falls when that edge alone is
// masked. Edges that count against the class are left out, and a node's weights
// are divided by its largest. A node costs the square of its field's size.
type Occlusion struct {
	// Score defaults to LogOdds.
	Score Score
	// TopK, Labels and Memory are as in GNNExplainer.
	TopK   int
	Labels gnn.Labels
	Memory int
}

func (Occlusion) String() string { return "Occlusion" }

// Explain implements Explainer.
func (e Occlusion) Explain(ctx context.Context, model *gnn.Binding, targets []int, job device.Job) (*Masks, error) {
	return fieldwise{
		method: e.String(), topK: e.TopK, labels: e.Labels, memory: e.Memory, relative: true, weigh: e.falls,
		group: func(targets []int) [][]int { return bySize(model, targets) },
	}.explain(ctx, model, targets, job)
}

// bySize groups targets whose fields are of a size, the largest first, since a
// chunk takes a step for each edge of its largest field.
func bySize(model *gnn.Binding, targets []int) [][]int {
	r, groups := newReach(model), map[int][]int{}
	for _, v := range targets {
		class := -int(2 * math.Log2(float64(r.size(v)+1)))
		groups[class] = append(groups[class], v)
	}
	var ordered [][]int
	for _, class := range slices.Sorted(maps.Keys(groups)) {
		ordered = append(ordered, groups[class])
	}
	return ordered
}

// falls masks the i-th edge of every field in step i.
func (e Occlusion) falls(c chunk) []*graph.Node {
	rows, steps := ops.Dim(c.unmasked, 0), 0
	stepOf, cellOf := make([]float32, c.Slots), slices.Repeat([]int32{ops.None}, c.Slots)
	for i := range c.targets {
		step := 0
		for slot := range c.Edges(i) {
			stepOf[slot], cellOf[slot], step = float32(step), int32(step*rows+i), step+1
		}
		steps = max(steps, step)
	}
	steps = ops.Padded(c.trace.Device, steps)
	turn, whole := c.trace.Floats(stepOf, c.Slots, 1), e.Score.of(c.unmasked, c.oneHot)
	falls := ops.Repeat(0, steps, []*graph.Node{graph.Zeros(c.trace.Graph, device.Shape(steps, rows))}, func(i *graph.Node, falls []*graph.Node) []*graph.Node {
		fall := graph.Sub(whole, e.Score.of(c.Logits(graph.MinScalar(graph.Abs(graph.Sub(turn, i)), 1)), c.oneHot))
		return []*graph.Node{graph.Add(falls[0], graph.Mul(matches(steps, i), fall))}
	})
	return []*graph.Node{ops.NewIndex(c.trace, cellOf, steps*rows).Gather(graph.Reshape(falls[0], steps*rows, 1))}
}
