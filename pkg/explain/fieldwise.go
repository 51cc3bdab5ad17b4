package explain

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/ops"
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
	// group, if not nil, parts the targets into groups that share no chunk.
	group func(targets []int) [][]int
	// weigh traces a weight for each slot of the edge mask, and of any feature
	// mask. Those of 0 or less are left out.
	weigh func(chunk) []*graph.Node
	// relative asks for each node's weights to be divided by its largest.
	relative bool
}

// chunk is some targets' receptive fields in a trace.
type chunk struct {
	*gnn.Fields
	trace    *device.Trace
	targets  []int
	ones     []*graph.Node // the masks that change nothing
	unmasked *graph.Node   // the logits under them
	oneHot   *graph.Node   // the classes to explain, as [classes, rows]
}

func (f fieldwise) explain(ctx context.Context, model *gnn.Binding, targets []int, job device.Job) (*Masks, error) {
	result, err := collect(f.method, model.Graph(), targets, f.topK, job)
	if err != nil {
		return nil, err
	}
	if err := checkLabels(f.labels, model.Graph(), result.targets); err != nil {
		return nil, err
	}
	groups := [][]int{result.targets}
	if f.group != nil {
		groups = f.group(result.targets)
	}
	var chunks [][]int
	for _, group := range groups {
		more, err := model.Chunks(job.On(), group, f.features, cmp.Or(f.memory, DefaultMemory))
		if err != nil {
			return nil, err
		}
		chunks = append(chunks, more...)
	}
	err = job.Each(ctx, len(chunks), func(i int) error {
		c := chunk{targets: chunks[i]}
		out, err := job.On().Eval(func(t *device.Trace) []*graph.Node {
			classes := f.start(&c, t, model)
			return append([]*graph.Node{classes}, f.weigh(c)...)
		})
		if err != nil {
			return err
		}
		return f.read(result, c, out, model.Graph())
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

// start traces the chunk without masks, and returns the classes to explain.
func (f fieldwise) start(c *chunk, t *device.Trace, model *gnn.Binding) *graph.Node {
	c.trace, c.Fields = t, model.Fields(t, c.targets, f.features)
	for _, slots := range maskLengths(c.Fields, f.features) {
		c.ones = append(c.ones, graph.Ones(t.Graph, device.Shape(slots, 1)))
	}
	c.unmasked = c.Logits(c.ones...)
	classes := graph.ConvertDType(graph.ArgMax(c.unmasked, 1), dtypes.Float32)
	if f.labels == gnn.TrueLabels {
		labels := make([]float32, ops.Dim(c.unmasked, 0))
		for i, v := range c.targets {
			labels[i] = float32(model.Graph().Labels()[v])
		}
		classes = t.Floats(labels, len(labels))
	}
	c.oneHot = graph.StopGradient(matches(model.Model().Classes(), graph.InsertAxes(classes, 0)))
	return classes
}

// maskLengths returns the length of each mask that fields.Logits takes.
func maskLengths(fields *gnn.Fields, features gnn.FeatureMask) []int {
	if features == gnn.NoFeatures {
		return []int{fields.Slots}
	}
	return []int{fields.Slots, fields.FeatureSlots}
}

// matches returns n rows, where row i is 1 wherever x is i, and else 0.
func matches(n int, x *graph.Node) *graph.Node {
	return ops.Indicator(graph.Equal(graph.Iota(x.Graph(), device.Shape(n, 1), 0), x))
}

// read takes the classes and the weights apart.
func (f fieldwise) read(result *collection, c chunk, out [][]float32, g *graphs.Graph) error {
	var edges []Edge
	for i, v := range c.targets {
		mask := Mask{Node: v, Class: int(out[0][i])}
		edges = edges[:0]
		finite := eachWeight(c.Edges(i), out[1], f.relative, func(e gnn.Edge, w float32) {
			edges = append(edges, Edge{int32(e.Source), int32(e.Target), w})
		}) && eachWeight(c.Cells(i), out[len(out)-1], f.relative, func(cell gnn.Cell, w float32) {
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
