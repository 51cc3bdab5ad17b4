package explain

import (
	"cmp"
	"context"
	"slices"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/layout/whole"
	"github.com/gnnprobe/gnnprobe/internal/seeded"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

// Attention weighs an edge by the largest attention that any layer or head pays
// to it, as PyG's AttentionExplainer does. The weight is the same for every node
// that the edge can reach. A model without attention gets gnn.ErrNoAttention.
type Attention struct {
	// TopK keeps only that many edges for each node. The default keeps all.
	TopK int
}

func (Attention) String() string { return "Attention" }

// Explain implements Explainer.
func (e Attention) Explain(ctx context.Context, model *gnn.Binding, targets []int, job device.Job) (*Masks, error) {
	attention, err := whole.Attention(job.On(), engine.Of(model))
	if err != nil {
		return nil, err
	}
	return direct{method: e.String(), topK: e.TopK, weigher: func([]int) func(end, rank int) float32 {
		return func(end, rank int) float32 {
			_, firstEdge := model.Graph().In(end)
			return attention[firstEdge+rank]
		}
	}}.explain(ctx, model, targets, job)
}

// Random gives each edge that can reach a node a uniform weight. It is the
// control: a metric means little until it is set beside Random's.
type Random struct {
	// TopK and Labels are as in GNNExplainer.
	TopK   int
	Labels gnn.Labels
}

// WithDefaults returns e with every default written out.
func (e Random) WithDefaults() Random {
	e.Labels = cmp.Or(e.Labels, gnn.PredictedLabels)
	return e
}

func (Random) String() string { return "Random" }

// Explain implements Explainer.
func (e Random) Explain(ctx context.Context, model *gnn.Binding, targets []int, job device.Job) (*Masks, error) {
	return direct{method: e.String(), topK: e.TopK, labels: e.Labels, weigher: func(ends []int) func(end, rank int) float32 {
		random := seeded.Rand(job.Seed, "random mask", ends[0])
		return func(int, int) float32 { return 1 - random.Float32() }
	}}.explain(ctx, model, targets, job)
}

// direct is an explainer whose weights need no program on the receptive fields.
type direct struct {
	method string
	topK   int
	labels gnn.Labels
	// relative asks for each node's weights to be divided by its largest.
	relative bool
	// weigher is given the ends of a field's edges, of which the node being explained is the
	// first. It returns the weight of the edge into end from its neighbour of that rank.
	weigher func(ends []int) func(end, rank int) float32
}

func (d direct) explain(ctx context.Context, model *gnn.Binding, targets []int, job device.Job) (*Masks, error) {
	result, err := collect(d.method, model, targets, d.topK, DefaultMemory, job)
	if err != nil {
		return nil, err
	}
	if err := checkLabels(d.labels, model, result.targets); err != nil {
		return nil, err
	}
	classes, err := model.Labels(cmp.Or(d.labels, gnn.PredictedLabels), job)
	if err != nil {
		return nil, err
	}
	groups := inGroups(result.targets)
	err = job.Each(ctx, len(groups), func(i int) error {
		var edges []Edge
		r := newReach(model)
		for _, v := range groups[i] {
			ends := r.ends(v)
			weight := d.weigher(ends)
			edges = edges[:0]
			for _, end := range ends {
				for rank, e := range r.graph.EdgesInto(end) {
					if w := weight(end, rank); w > 0 {
						edges = append(edges, NewEdge(e, w))
					}
				}
			}
			mask := Mask{Node: v, Class: classes[v], Edges: heaviest(edges, d.topK)}
			if d.relative {
				divideByFirst(mask.Edges)
			}
			result.put(mask)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return result.Masks, nil
}

// inGroups splits work on nodes into few enough tasks that each can afford a Walker.
func inGroups[T any](nodes []T) [][]T {
	return slices.Collect(slices.Chunk(nodes, max(256, len(nodes)/256)))
}
