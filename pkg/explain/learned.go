package explain

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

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

const (
	learnedWidth  = 32
	learnedRounds = 2
)

func (Learned) String() string { return "Learned" }

// Taught returns the nodes whose masks the network learns from.
func (e Learned) Taught(g *graphs.Graph, seed uint64) []int {
	return sampleLinked(g, max(int(cmp.Or(e.Share, 0.05)*float64(g.NumNodes())), 64), seeded.Rand(seed, "learned sample"))
}

// Explain implements Explainer.
func (e Learned) Explain(ctx context.Context, model *gnn.Binding, targets []int, job device.Job) (*Masks, error) {
	if e.Epochs = cmp.Or(e.Epochs, 30); e.Epochs < 1 || !(e.Share >= 0 && e.Share <= 1) {
		return nil, fmt.Errorf("explain: Learned needs positive epochs and a share between 0 and 1, not %d and %v", e.Epochs, e.Share)
	}
	e.Memory = cmp.Or(e.Memory, DefaultMemory)
	result, err := collect(e.String(), model, targets, e.TopK, e.Memory, job)
	if err != nil {
		return nil, err
	}
	chunks, err := model.Chunks(job.On(), result.targets, gnn.NoFeatures, e.Memory)
	if err != nil {
		return nil, err
	}
	clues, err := gatherClues(model, job)
	if err != nil {
		return nil, err
	}
	network, err := e.train(ctx, clues, job)
	if err != nil {
		return nil, err
	}
	pieces := cutUp(slices.Concat(chunks...), newReach(model).size) // the network needs more for an edge than a mask does
	err = job.Quiet().Each(ctx, len(pieces), func(c int) error {
		f := clues.fields(pieces[c].nodes)
		out, err := job.On().Eval(func(t *device.Trace) []*graph.Node { return []*graph.Node{f.logits(t, feed(t, network))} })
		if err != nil {
			return err
		}
		for i, v := range pieces[c].nodes {
			from, to := f.starts[i], f.starts[i+1]
			result.put(Mask{Node: v, Class: clues.classes[v], Edges: rankByLogit(f.edges[from:to], out[0][from:to], e.TopK)})
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return result.Masks, nil
}

func (e Learned) train(ctx context.Context, c clues, job device.Job) ([]gnn.Tensor, error) {
	taught := append([]int{}, e.Taught(c.model.Graph(), job.Seed)...) // nil would mean every node
	size := newReach(c.model).size
	if err := checkSample(taught, size, e.Memory); err != nil {
		return nil, err
	}
	masks, err := GNNExplainer{Memory: e.Memory}.Explain(ctx, c.model, taught, job.Quiet())
	if err != nil {
		return nil, err
	}
	labels := map[[3]int32]float32{}
	for _, mask := range masks.Nodes {
		for _, edge := range mask.Edges {
			labels[[3]int32{int32(mask.Node), edge.Source, edge.Target}] = edge.Weight
		}
	}
	random := seeded.Rand(job.Seed, "learned")
	start := []*tensors.Tensor{drawWeights(random, cluesPerEdge, cluesPerEdge, learnedWidth), drawWeights(random, learnedWidth, learnedWidth, 1)}
	for range 4 * learnedRounds {
		start = append(start, drawWeights(random, 2*learnedWidth, learnedWidth, learnedWidth))
	}
	return fitting{
		start: start, batches: slices.Collect(slices.Chunk(taught, 16)), epochs: e.Epochs, rate: 0.005, schedule: func(int) float64 { return 0 },
		size: size,
		loss: func(t *device.Trace, p piece, network []*graph.Node, _, _ *graph.Node) *graph.Node {
			f := c.fields(p.nodes)
			logits := f.logits(t, network)
			want, share := make([]float32, ops.Dim(logits, 0)), make([]float32, ops.Dim(logits, 0))
			for i, edge := range f.edges {
				field := f.field[i]
				want[i], share[i] = labels[[3]int32{int32(p.nodes[field]), edge.Source, edge.Target}], 1/float32(f.starts[field+1]-f.starts[field])
			}
			crossEntropy := graph.Sub(graph.Softplus(logits), graph.Mul(logits, t.Floats(want, len(want), 1)))
			return graph.ReduceAllSum(graph.Mul(crossEntropy, t.Floats(share, len(share), 1)))
		},
	}.run(ctx, random, job)
}

// clues is what the network sees of the model: each node's lead for each class
// over the best other, with its neighbours and alone.
type clues struct {
	model       *gnn.Binding
	classes     []int
	with, alone *gnn.Prediction
}

func gatherClues(model *gnn.Binding, job device.Job) (clues, error) {
	with, err1 := model.Predict(job)
	alone, err2 := model.PredictAlong(nil, job)
	if err := cmp.Or(err1, err2); err != nil {
		return clues{}, err
	}
	c := clues{model, with.Labels(), with, alone}
	for _, p := range []*gnn.Prediction{with, alone} {
		for logits := range slices.Chunk(p.Logits, p.Classes) {
			sorted := slices.Sorted(slices.Values(logits))
			best, second := sorted[len(sorted)-1], sorted[max(len(sorted)-2, 0)]
			for k, logit := range logits {
				if logits[k] = logit - best; logit == best {
					logits[k] = best - second
				}
			}
		}
	}
	return c, nil
}

const cluesPerEdge = 13

// clueFields is some nodes' receptive fields. A row is a node of one field.
type clueFields struct {
	edges                 []Edge
	starts                []int // where each field's edges start, and then their number
	clues                 []float32
	field, source, target []int32 // of each edge; the source may be ops.None
	rows                  int
}

func (c clues) fields(targets []int) clueFields {
	g, f := c.model.Graph(), clueFields{starts: []int{0}}
	walker, rowOf := g.Walker(), map[int]int32{}
	log := func(n int) float32 { return float32(math.Log1p(float64(n))) / 2 }
	for i, t := range targets {
		middle, class, size := walker.Within(t, c.model.Model().Hops()-1), c.classes[t], 0
		clear(rowOf)
		for _, v := range middle {
			rowOf[v], f.rows, size = int32(f.rows), f.rows+1, size+g.Degree(v)
		}
		for _, v := range middle {
			shared := []float32{
				1, log(size), log(g.Degree(t)), c.with.Row(t)[class], c.alone.Row(t)[class],
				log(g.Degree(v)), c.with.Row(v)[class], c.alone.Row(v)[class], one(v == t),
			}
			for _, u := range g.Neighbours(v) {
				source := int32(ops.None)
				if walker.Reached(u) {
					source = rowOf[u]
				}
				f.edges, f.field = append(f.edges, Edge{Source: int32(u), Target: int32(v)}), append(f.field, int32(i))
				f.source, f.target = append(f.source, source), append(f.target, rowOf[v])
				f.clues = append(append(f.clues, shared...), log(g.Degree(u)), c.with.Row(u)[class], c.alone.Row(u)[class], one(u == t))
			}
		}
		f.starts = append(f.starts, len(f.edges))
	}
	return f
}

func one(condition bool) float32 {
	if condition {
		return 1
	}
	return 0
}

// logits passes messages between the edges. In each round, an edge hears the
// mean of the edges into its source, of those out of its target, and of its field.
func (f clueFields) logits(t *device.Trace, network []*graph.Node) *graph.Node {
	n := ops.Padded(t.Device, len(f.edges))
	index := func(of []int32, groups int) *ops.Index {
		return ops.NewIndex(t, ops.Pad(of, n, ops.None), ops.Padded(t.Device, groups))
	}
	source, target, field := index(f.source, f.rows), index(f.target, f.rows), index(f.field, len(f.starts))
	edges := gnn.ReLU.Apply(graph.MatMul(t.Floats(ops.Pad(f.clues, n*cluesPerEdge, 0), n, cluesPerEdge), network[0]))
	for w := range slices.Chunk(network[2:], 4) {
		heard := graph.MatMul(edges, w[0])
		for k, way := range [][2]*ops.Index{{target, source}, {source, target}, {field, field}} {
			count := graph.MaxScalar(way[0].Sum(graph.Ones(t.Graph, device.Shape(n, 1))), 1)
			heard = graph.Add(heard, way[1].Gather(graph.MatMul(graph.Div(way[0].Sum(edges), count), w[k+1])))
		}
		edges = graph.Add(edges, gnn.ReLU.Apply(heard))
	}
	return graph.MatMul(edges, network[1])
}
