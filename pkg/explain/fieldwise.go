package explain

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/layout/field"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// fieldwise is an explainer that runs one program on each chunk of receptive fields.
type fieldwise struct {
	method   string
	topK     int
	features gnn.FeatureMask
	labels   gnn.Labels
	memory   int
	// relative asks for each node's weights to be divided by its largest.
	relative bool
}

// chunk is some targets' receptive fields in a trace.
type chunk struct {
	*field.Fields
	trace    *device.Trace
	targets  []int
	ones     []*graph.Node // the masks that change nothing
	unmasked *graph.Node   // the logits under them
	oneHot   *graph.Node   // the classes to explain, as [classes, rows]
}

// slots says where each target's weights are in a program's outputs.
type slots interface {
	Edges(i int) iter.Seq2[int, gnn.Edge]
	Cells(i int) iter.Seq2[int, field.Cell]
}

// program traces the targets' classes, a weight for each slot of the edge mask,
// and one for each slot of any feature mask. Weights of 0 or less are left out.
type program func(t *device.Trace, targets []int) (slots, []*graph.Node)

func (f fieldwise) budget() int { return cmp.Or(f.memory, DefaultMemory) }

// explain runs weigh, which traces a program's weights, on the usual chunks.
func (f fieldwise) explain(
	ctx context.Context, model *gnn.Binding, targets []int, job device.Job, weigh func(chunk) []*graph.Node,
) (*Masks, error) {
	result, err := f.start(model, targets, job)
	if err != nil {
		return nil, err
	}
	chunks, err := field.Chunks(job.On(), engine.Of(model), result.targets, f.features, f.budget())
	if err != nil {
		return nil, err
	}
	if err := f.fill(ctx, result, chunks, job, f.onFields(model, weigh)); err != nil {
		return nil, err
	}
	return result.Masks, nil
}

func (f fieldwise) onFields(model *gnn.Binding, weigh func(chunk) []*graph.Node) program {
	return func(t *device.Trace, targets []int) (slots, []*graph.Node) {
		c := chunk{Fields: field.New(t, engine.Of(model), targets, f.features), trace: t, targets: targets}
		c.ones = noMasks(t, c.Fields, f.features)
		c.unmasked = c.Logits(c.ones...)
		classes := classesToExplain(t, f.labels, model, targets, c.unmasked)
		c.oneHot = oneHot(model, classes)
		return c.Fields, append([]*graph.Node{classes}, weigh(c)...)
	}
}

// start checks the request, and returns the result with its masks still empty.
func (f fieldwise) start(model *gnn.Binding, targets []int, job device.Job) (*collection, error) {
	result, err := collect(f.method, model, targets, f.topK, f.budget(), job)
	if err != nil {
		return nil, err
	}
	return result, checkLabels(f.labels, model, result.targets)
}

// fill runs the program on each chunk of the result's targets.
func (f fieldwise) fill(ctx context.Context, result *collection, chunks [][]int, job device.Job, trace program) error {
	return job.Each(ctx, len(chunks), func(i int) error {
		var where slots
		out, err := job.On().Eval(func(t *device.Trace) (outputs []*graph.Node) {
			where, outputs = trace(t, chunks[i])
			return outputs
		})
		if err != nil {
			return err
		}
		return job.On().InParts(len(chunks[i]), func(from, to int) error {
			return f.read(result, chunkOutput{chunks[i], where, out}, from, to)
		})
	})
}

func checkLabels(labels gnn.Labels, model *gnn.Binding, targets []int) error {
	switch g := model.Graph(); labels {
	case "", gnn.PredictedLabels:
	case gnn.TrueLabels:
		if i := slices.IndexFunc(targets, func(v int) bool { return g.Labels()[v] == graphs.Unlabelled }); i >= 0 {
			return fmt.Errorf("explain: node %s has no true label to explain", g.ID(targets[i]))
		}
	default:
		_, err := model.ClassOf(labels)
		return err
	}
	return nil
}

// chunkOutput is what a program gave for some targets.
type chunkOutput struct {
	targets []int
	where   slots
	values  [][]float32
}

// read makes the masks of the targets in that range of a chunk.
func (f fieldwise) read(result *collection, c chunkOutput, from, to int) error {
	var edges []Edge
	where, out := c.where, c.values
	for i := from; i < to; i++ {
		v := c.targets[i]
		mask := Mask{Node: v, Class: int(out[0][i])}
		edges = edges[:0]
		finite := eachWeight(where.Edges(i), out[1], f.relative, func(e gnn.Edge, w float32) {
			edges = append(edges, NewEdge(e, w))
		}) && eachWeight(where.Cells(i), out[len(out)-1], f.relative, func(cell field.Cell, w float32) {
			mask.Features = append(mask.Features, Feature{int32(cell.Node), int32(cell.Feature), w})
		})
		if !finite {
			return result.notFinite(v)
		}
		mask.Edges = heaviest(edges, f.topK)
		slices.SortStableFunc(mask.Features, func(a, b Feature) int { return cmp.Compare(b.Weight, a.Weight) })
		result.put(mask)
	}
	return nil
}

// eachWeight gives keep the positive weights of some slots, unless one is not finite.
func eachWeight[T any](slots iter.Seq2[int, T], weights []float32, relative bool, keep func(T, float32)) (finite bool) {
	var largest float32
	for slot := range slots {
		largest = max(largest, weights[slot]) // which keeps a NaN
	}
	if !(largest <= math.MaxFloat32) {
		return false
	}
	if !relative {
		largest = 1
	}
	for slot, item := range slots {
		if w := weights[slot]; w > 0 && w/largest > 0 {
			keep(item, w/largest)
		}
	}
	return true
}
