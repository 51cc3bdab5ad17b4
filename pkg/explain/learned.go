package explain

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/layout/field"
	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/internal/seeded"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Learned is our adaptation of NetXplain to node classifiers, and is in neither
// paper. GNNExplainer explains a small share of the nodes. A graph neural network
// learns those masks, and then gives any node's in one pass over its receptive field.
type Learned struct {
	// TopK keeps only that many edges for each node. The default keeps all.
	TopK int
	// Share of the nodes is explained by GNNExplainer, and 64 at least. The default is 0.05.
	Share float64
	// Epochs defaults to 30.
	Epochs int
	// Memory is as in GNNExplainer, and covers the nodes learned from too.
	Memory int
}

func (Learned) String() string { return "Learned" }

// WithDefaults returns e with every default written out.
func (e Learned) WithDefaults() Learned {
	e.Share, e.Epochs, e.Memory = cmp.Or(e.Share, 0.05), cmp.Or(e.Epochs, 30), cmp.Or(e.Memory, DefaultMemory)
	return e
}

// Taught returns the nodes whose masks the network learns from.
func (e Learned) Taught(g *graphs.Graph, seed uint64) []int {
	return sampleLinked(g, max(int(e.WithDefaults().Share*float64(g.NumNodes())), 64), seeded.Rand(seed, "learned sample"))
}

// Explain implements Explainer.
func (e Learned) Explain(ctx context.Context, model *gnn.Binding, targets []int, job device.Job) (*Masks, error) {
	if e = e.WithDefaults(); e.Epochs < 1 || !(e.Share >= 0 && e.Share <= 1) {
		return nil, fmt.Errorf("explain: Learned needs positive epochs and a share between 0 and 1, not %d and %v", e.Epochs, e.Share)
	}
	result, err := collect(e.String(), model, targets, e.TopK, e.Memory, job)
	if err != nil {
		return nil, err
	}
	chunks, err := field.Chunks(job.On(), engine.Of(model), result.targets, gnn.NoFeatures, e.Memory)
	if err != nil {
		return nil, err
	}
	seen, err := marginsOf(model, job)
	if err != nil {
		return nil, err
	}
	network, err := e.train(ctx, seen, job)
	if err != nil {
		return nil, err
	}
	pieces := cutUp(slices.Concat(chunks...), newReach(model).size) // the network needs more for an edge than a mask does
	err = job.Quiet().Each(ctx, len(pieces), func(c int) error {
		f := seen.fields(pieces[c].nodes)
		out, err := job.On().Eval(func(t *device.Trace) []*graph.Node { return []*graph.Node{f.logits(t, feed(t, network))} })
		if err != nil {
			return err
		}
		for i, v := range pieces[c].nodes {
			from, to := f.starts[i], f.starts[i+1]
			result.put(Mask{Node: v, Class: seen.classes[v], Edges: rankByLogit(f.edges[from:to], out[0][from:to], e.TopK)})
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return result.Masks, nil
}

func (e Learned) train(ctx context.Context, seen margins, job device.Job) ([]gnn.Tensor, error) {
	taught := append([]int{}, e.Taught(seen.model.Graph(), job.Seed)...) // nil would mean every node
	size := newReach(seen.model).size
	if err := checkSample(taught, size, e.Memory); err != nil {
		return nil, err
	}
	masks, err := GNNExplainer{Memory: e.Memory}.Explain(ctx, seen.model, taught, job.Quiet())
	if err != nil {
		return nil, err
	}
	lessons := map[int]Mask{}
	for _, mask := range masks.Nodes {
		lessons[mask.Node] = mask
	}
	random := seeded.Rand(job.Seed, "learned")
	return fitting{
		start:    seen.drawNetwork(random),
		batches:  slices.Collect(slices.Chunk(taught, 16)),
		epochs:   e.Epochs,
		rate:     0.005,
		schedule: func(int) float64 { return 0 },
		size:     size,
		loss: func(t *device.Trace, p piece, network []*graph.Node, _, _ *graph.Node) *graph.Node {
			f := seen.fields(p.nodes)
			logits := f.logits(t, network)
			// A field's loss is the mean over its edges.
			want, share := make([]float32, ops.Dim(logits, 0)), make([]float32, ops.Dim(logits, 0))
			for i, v := range p.nodes {
				weights, from, to := lessons[v].weights(seen.model.Graph()), f.starts[i], f.starts[i+1]
				for k := from; k < to; k++ {
					want[k], share[k] = weights[f.edges[k].InGraph()], 1/float32(to-from)
				}
			}
			crossEntropy := graph.Sub(graph.Softplus(logits), graph.Mul(logits, t.Floats(want, len(want), 1)))
			return graph.ReduceAllSum(graph.Mul(crossEntropy, t.Floats(share, len(share), 1)))
		},
	}.run(ctx, random, job)
}
