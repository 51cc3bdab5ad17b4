package explain

import (
	"cmp"
	"context"
	"sync"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/layout/whole"
	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

// fieldsOverlap reports whether one pass over the whole graph for each edge costs
// less than one pass over each target's field for each edge of that.
func fieldsOverlap(model *gnn.Binding, targets []int) bool {
	r, edges, cost := newReach(model), model.Graph().NumEdges(), 0
	for _, v := range targets {
		size := r.size(v)
		if cost += size * size; cost > edges*edges {
			return true
		}
	}
	return false
}

// onWholeGraph masks each edge of the graph in turn, and reads the falls of all the
// targets from that one pass.
func (e Occlusion) onWholeGraph(ctx context.Context, model *gnn.Binding, result *collection, job device.Job) error {
	classes, err := model.Labels(cmp.Or(e.Labels, gnn.PredictedLabels), job)
	if err != nil {
		return err
	}
	program, err := job.On().Compile(func(t *device.Trace) []*graph.Node {
		return []*graph.Node{e.scoresWithout(t, t.Argument(device.Shape()), model, result.targets, classes)}
	})
	if err != nil {
		return err
	}
	defer program.Close()
	const noEdge = -1
	unmasked, err := program.Advance(nil, tensors.FromScalar(float32(noEdge)))
	if err != nil {
		return err
	}

	var adding sync.Mutex
	edges, falls := model.Graph().Edges(), make([][]Edge, len(result.targets))
	err = job.Each(ctx, len(edges), func(id int) error {
		argument := tensors.FromScalar(float32(id))
		defer device.Free(argument)
		masked, err := program.Advance(nil, argument)
		if err != nil {
			return err
		}
		adding.Lock()
		defer adding.Unlock()
		for i, v := range result.targets {
			switch fall := unmasked[0][i] - masked[0][i]; {
			case !isFinite(fall):
				return result.notFinite(v)
			case fall > 0:
				if falls[i] = append(falls[i], NewEdge(edges[id], fall)); len(falls[i]) == 2*e.TopK {
					falls[i] = heaviest(falls[i], e.TopK)
				}
			}
		}
		return nil
	})
	if err != nil {
		return err
	}

	r := newReach(model)
	for i, v := range result.targets {
		// Where sums have no fixed order, as on a GPU, rounding gives falls to edges out of reach.
		kept := heaviest(r.rank(Mask{Node: v, Edges: falls[i]}).edges, e.TopK)
		divideByFirst(kept)
		falls[i] = nil
		result.put(Mask{Node: v, Class: classes[v], Edges: kept})
	}
	return nil
}

// scoresWithout traces the targets' scores [1, targets] when the edge with that id
// is masked. Classes has every node's.
func (e Occlusion) scoresWithout(t *device.Trace, id *graph.Node, model *gnn.Binding, targets, classes []int) *graph.Node {
	b, g := engine.Of(model), model.Graph()
	h := whole.NewHop(t, b, g.Edges(), nil)
	h.Mask = h.Pass.Constant(func() *graph.Node {
		return graph.OneMinus(h.PerEdge(h.Wiring.Rank, g.NumEdges()).Gather(matches(g.NumEdges(), id)))
	})
	logits := h.Logits(b, nil)
	rows, labels := make([]int32, len(targets)), make([]int, len(targets))
	for i, v := range targets {
		rows[i], labels[i] = int32(v), classes[v]
	}
	logits = ops.NewIndex(t, rows, ops.Dim(logits, 0)).Gather(logits)
	return e.Score.of(logits, ops.OneHot(t, labels, model.Model().Classes(), len(targets)))
}
