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
func (f fieldwise) explain(ctx context.Context, model *gnn.Binding, targets []int, job device.Job, weigh func(chunk) []*graph.Node) (*Masks, error) {
	split := func(targets []int) ([][]int, error) {
		return field.Chunks(job.On(), engine.Of(model), targets, f.features, f.budget())
	}
	return f.run(ctx, model, targets, job, split, f.onFields(model, weigh))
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

func (f fieldwise) run(ctx context.Context, model *gnn.Binding, targets []int, job device.Job, split func([]int) ([][]int, error), trace program) (*Masks, error) {
	result, err := collect(f.method, model, targets, f.topK, f.budget(), job)
	if err != nil {
		return nil, err
	}
	if err := checkLabels(f.labels, model.Graph(), result.targets); err != nil {
		return nil, err
	}
	chunks, err := split(result.targets)
	if err != nil {
		return nil, err
	}
	err = job.Each(ctx, len(chunks), func(i int) error {
		var where slots
		out, err := job.On().Eval(func(t *device.Trace) (outputs []*graph.Node) {
			where, outputs = trace(t, chunks[i])
			return outputs
		})
		if err != nil {
			return err
		}
		return f.read(result, model.Graph(), chunks[i], where, out)
	})
	if err != nil {
		return nil, err
	}
	return result.Masks, nil
}

func checkLabels(labels gnn.Labels, g *graphs.Graph, targets []int) error {
	switch labels {
	case "", gnn.PredictedLabels:
	case gnn.TrueLabels:
		if i := slices.IndexFunc(targets, func(v int) bool { return g.Labels()[v] == graphs.Unlabelled }); i >= 0 {
			return fmt.Errorf("explain: node %s has no true label to explain", g.ID(targets[i]))
		}
	default:
		return fmt.Errorf("explain: unknown labels %q: use %s or %s", labels, gnn.TrueLabels, gnn.PredictedLabels)
	}
	return nil
}

// read takes the classes and the weights apart.
func (f fieldwise) read(result *collection, g *graphs.Graph, targets []int, where slots, out [][]float32) error {
	var edges []Edge
	for i, v := range targets {
		mask := Mask{Node: v, Class: int(out[0][i])}
		edges = edges[:0]
		finite := eachWeight(where.Edges(i), out[1], f.relative, func(e gnn.Edge, w float32) {
			edges = append(edges, NewEdge(e, w))
		}) && eachWeight(where.Cells(i), out[len(out)-1], f.relative, func(cell field.Cell, w float32) {
			mask.Features = append(mask.Features, Feature{int32(cell.Node), int32(cell.Feature), w})
		})
		if !finite {
			return fmt.Errorf("explain: the mask of node %s holds NaN or infinity: the model or its gradient is not finite there", g.ID(v))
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
