package explain

import (
	"cmp"
	"context"

	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// PageRank weighs an edge by the mean personalised PageRank of its two ends, divided by the
// largest. The walk starts at the node, goes against the edges of its receptive field, and starts
// again with a chance of 0.15 or where the field ends. It never looks at the model's output, and so
// is a second control: on many benchmarks, being near the node is most of the answer.
type PageRank struct {
	// TopK and Labels are as in GNNExplainer.
	TopK   int
	Labels gnn.Labels
}

// WithDefaults returns e with every default written out.
func (e PageRank) WithDefaults() PageRank {
	e.Labels = cmp.Or(e.Labels, gnn.PredictedLabels)
	return e
}

func (PageRank) String() string { return "PageRank" }

// Explain implements Explainer.
func (e PageRank) Explain(ctx context.Context, model *gnn.Binding, targets []int, job device.Job) (*Masks, error) {
	g := model.Graph()
	return direct{method: e.String(), topK: e.TopK, labels: e.Labels, relative: true, weigher: func(ends []int) func(end, rank int) float32 {
		visits := visitsFrom(g, ends)
		return func(end, rank int) float32 { return float32(visits[end]+visits[g.Neighbours(end)[rank]]) / 2 }
	}}.explain(ctx, model, targets, job)
}

// visitsFrom returns how often a walk from the first of the ends is expected at each node before
// it starts again, which is in proportion to PageRank. The walk goes on only from the ends.
func visitsFrom(g *graphs.Graph, ends []int) map[int]float64 {
	const goesOn, negligible = 0.85, 1e-7
	place, nodes := make(map[int]int32, len(ends)), append([]int{}, ends...)
	for i, v := range ends {
		place[v] = int32(i)
	}
	var next []int32 // the places of each end's neighbours, one end after another
	for _, end := range ends {
		for _, u := range g.Neighbours(end) {
			if _, seen := place[u]; !seen {
				place[u], nodes = int32(len(nodes)), append(nodes, u)
			}
			next = append(next, place[u])
		}
	}
	// Each sweep passes on the walks that have arrived at an end since the last.
	arrived, passed := make([]float64, len(nodes)), make([]float64, len(ends))
	arrived[0] = 1
	for moved := 1.0; moved > negligible; {
		moved = 0
		for i, rest := 0, next; i < len(ends); i++ {
			degree, waiting := g.Degree(ends[i]), arrived[i]-passed[i]
			passed[i], moved = arrived[i], moved+waiting
			for _, to := range rest[:degree] {
				arrived[to] += goesOn * waiting / float64(degree)
			}
			rest = rest[degree:]
		}
	}
	visits := make(map[int]float64, len(nodes))
	for i, v := range nodes {
		visits[v] = arrived[i]
	}
	return visits
}
