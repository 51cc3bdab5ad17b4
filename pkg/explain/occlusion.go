package explain

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/layout/field"
	"github.com/gnnprobe/gnnprobe/internal/layout/occlude"
	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

// Occlusion weighs an edge by how far the score falls when that edge alone is
// masked. Edges that count against the class are left out, and a node's weights
// are divided by its largest.
//
// An edge costs only the messages that it changes. With attention or a maximum it
// changes their coefficients too, and a node costs the square of its field's size.
// So it does in a deep model, where all the nodes together cost at most one pass over
// the graph for each edge.
type Occlusion struct {
	// Score defaults to LogOdds.
	Score Score
	// TopK, Labels and Memory are as in GNNExplainer.
	TopK   int
	Labels gnn.Labels
	Memory int
}

// WithDefaults returns e with every default written out.
func (e Occlusion) WithDefaults() Occlusion {
	e.Score, e.Labels = cmp.Or(e.Score, LogOdds), cmp.Or(e.Labels, gnn.PredictedLabels)
	e.Memory = cmp.Or(e.Memory, DefaultMemory)
	return e
}

func (Occlusion) String() string { return "Occlusion" }

// Explain implements Explainer.
func (e Occlusion) Explain(ctx context.Context, model *gnn.Binding, targets []int, job device.Job) (*Masks, error) {
	f := fieldwise{method: e.String(), topK: e.TopK, labels: e.Labels, memory: e.Memory, relative: true}
	result, err := f.start(model, targets, job)
	if err != nil {
		return nil, err
	}
	if err := e.fill(ctx, f, model, result, job); err != nil {
		return nil, err
	}
	return result.Masks, nil
}

// fill takes the cheapest of three ways to the same falls.
func (e Occlusion) fill(ctx context.Context, f fieldwise, model *gnn.Binding, result *collection, job device.Job) error {
	b, deep := engine.Of(model), isDeep(model)
	if deep && fieldsOverlap(model, result.targets) {
		return e.onWholeGraph(ctx, model, result, job)
	}
	if b.Additive {
		chunks, err := occlude.Chunks(job.On(), b, result.targets, f.budget())
		if err == nil {
			return f.fill(ctx, result, chunks, job, func(t *device.Trace, targets []int) (slots, []*graph.Node) {
				return e.atOnce(t, model, targets)
			})
		}
		if !deep {
			return err
		}
	}
	var chunks [][]int
	for _, group := range bySize(model, result.targets) {
		more, err := field.Chunks(job.On(), b, group, gnn.NoFeatures, f.budget())
		if err != nil {
			return err
		}
		chunks = append(chunks, more...)
	}
	return f.fill(ctx, result, chunks, job, f.onFields(model, e.inTurn))
}

// atOnce traces the targets' classes, and every edge's fall in one pass.
func (e Occlusion) atOnce(t *device.Trace, model *gnn.Binding, targets []int) (slots, []*graph.Node) {
	o := occlude.New(t, engine.Of(model), targets)
	classes := classesToExplain(t, e.Labels, model, targets, o.Logits)
	score := graph.Reshape(e.Score.of(o.Logits, oneHot(model, o.Target.Gather(graph.InsertAxes(classes, 1)))), -1, 1)
	return edgesOnly{o}, []*graph.Node{classes, graph.Sub(o.Target.Gather(score), score)}
}

type edgesOnly struct{ *occlude.Occluded }

func (edgesOnly) Cells(int) iter.Seq2[int, field.Cell] { return func(func(int, field.Cell) bool) {} }

// bySize groups targets whose fields are of a size, the largest first, since
// inTurn takes a step for each edge of a chunk's largest field.
func bySize(model *gnn.Binding, targets []int) (ordered [][]int) {
	r, groups := newReach(model), map[int][]int{}
	for _, v := range targets {
		class := -int(2 * math.Log2(float64(r.size(v)+1)))
		groups[class] = append(groups[class], v)
	}
	for _, class := range slices.Sorted(maps.Keys(groups)) {
		ordered = append(ordered, groups[class])
	}
	return ordered
}

// inTurn masks the i-th edge of every field in step i.
func (e Occlusion) inTurn(c chunk) []*graph.Node {
	rows, steps := ops.Dim(c.unmasked, 0), 0
	stepOf, cellOf := make([]float32, c.Slots), slices.Repeat([]int32{ops.None}, c.Slots)
	for i := range c.targets {
		step := 0
		for slot := range c.Edges(i) {
			stepOf[slot], cellOf[slot], step = float32(step), int32(step*rows+i), step+1
		}
		steps = max(steps, step)
	}
	steps = ops.RoundUp(max(steps, 1), 8, 1) // so that chunks can share a compilation
	turn, whole := c.trace.Floats(stepOf, c.Slots, 1), e.Score.of(c.unmasked, c.oneHot)
	falls := eachStep(c.trace.Graph, steps, rows, func(i *graph.Node) *graph.Node {
		return graph.Sub(whole, e.Score.of(c.Logits(graph.MinScalar(graph.Abs(graph.Sub(turn, i)), 1)), c.oneHot))
	})
	return []*graph.Node{ops.NewIndex(c.trace, cellOf, steps*rows).Gather(graph.Reshape(falls, steps*rows, 1))}
}
