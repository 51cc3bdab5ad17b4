package explain

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/layout/field"
	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/internal/seeded"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

// PyG's settings for PGExplainer.
const (
	pgHidden                          = 64
	firstTemperature, lastTemperature = 5.0, 2.0
	noiseMargin                       = 0.01
)

// train returns the weights of the network that scores edges.
func (e PGExplainer) train(ctx context.Context, s scorer, job device.Job) ([]gnn.Tensor, error) {
	random := seeded.Rand(job.Seed, "pgexplainer")
	walker := s.model.Graph().Walker()
	size := func(v int) int { return len(s.induced(nil, walker, v)) }
	sample := e.sample(s.model, size, job.Seed)
	if err := checkSample(sample, size, e.Memory); err != nil {
		return nil, err
	}
	return fitting{
		start: []*tensors.Tensor{
			drawWeights(random, s.width(), s.width(), pgHidden), drawWeights(random, s.width(), 1, pgHidden),
			drawWeights(random, pgHidden, 1, pgHidden), drawWeights(random, pgHidden, 1, 1),
		},
		batches: slices.Collect(slices.Chunk(sample, e.Batch)), epochs: e.Epochs, rate: e.Rate,
		schedule: func(epoch int) float64 {
			return firstTemperature * math.Pow(lastTemperature/firstTemperature, float64(epoch)/float64(e.Epochs))
		},
		size: size,
		loss: func(t *device.Trace, p piece, network []*graph.Node, step, temperature *graph.Node) *graph.Node {
			mean := e.loss(t, s, p.nodes, network, func(logits *graph.Node) *graph.Node {
				u := ops.NewRandom(t, job.Seed+uint64(p.first)<<32).Fork(step).Uniform(ops.Dim(logits, 0), 1)
				u = graph.AddScalar(graph.MulScalar(u, 1-2*noiseMargin), noiseMargin)
				return graph.Div(graph.Add(logits, graph.Log(graph.Div(u, graph.OneMinus(u)))), temperature)
			})
			return graph.MulScalar(mean, float64(len(p.nodes))/float64(p.batchSize))
		},
	}.run(ctx, random, job)
}

// sample draws the nodes to train on. Time and memory follow their edges times the
// hops, so under a deep model the default stops at a bound on that.
func (e PGExplainer) sample(model *gnn.Binding, size func(node int) int, seed uint64) []int {
	const usualSample, mostEdgeHops = 512, 6 << 20
	nodes := sampleLinked(model.Graph(), cmp.Or(e.Sample, usualSample), seeded.Rand(seed, "pgexplainer sample"))
	if e.Sample != 0 || !isDeep(model) {
		return nodes
	}
	edgeHops := 0
	for i, v := range nodes {
		if edgeHops += size(v) * model.Model().Hops(); edgeHops > mostEdgeHops {
			return nodes[:i+1]
		}
	}
	return nodes
}

// loss is the mean over the nodes of cross-entropy, size and entropy, under
// masks whose logits have been through relax.
func (e PGExplainer) loss(t *device.Trace, s scorer, nodes []int, network []*graph.Node, relax func(*graph.Node) *graph.Node) *graph.Node {
	var (
		fields    = field.New(t, engine.Of(s.model), nodes, gnn.NoFeatures)
		r         = newReach(s.model)
		rowOfSlot = slices.Repeat([]int32{ops.None}, fields.Slots)
		edges     []Edge
		seen      []int32   // for each scored edge, the nodes whose logits the network sees
		share     []float32 // for each scored edge, 1 over its node's edges
		labels    []int
	)
	for i, v := range nodes {
		edges, labels = s.induced(edges[:0], r.walker, v), append(labels, s.classes[v])
		slotOf, inField := fields.SlotsOf(i), r.field(v)
		for _, edge := range edges {
			if inField(edge) {
				rowOfSlot[slotOf(edge.InGraph())] = int32(len(share))
			}
			seen, share = append(seen, edge.Source, edge.Target, int32(v)), append(share, 1/float32(len(edges)))
		}
	}
	n := ops.Padded(t.Device, len(share))
	shares := t.Floats(ops.Pad(share, n, 0), n, 1)
	mask := graph.Sigmoid(relax(edgeLogits(network, graph.Reshape(s.lookUp(t, ops.Pad(seen, 3*n, 0)), n, s.width()))))

	logits := fields.Logits(ops.NewIndex(t, rowOfSlot, n).Gather(mask))
	fit := ops.CrossEntropy(logits, ops.OneHot(t, labels, s.prediction.Classes, ops.Dim(logits, 0)))
	p := graph.AddScalar(graph.MulScalar(mask, 0.99), 0.005)
	entropy := graph.Neg(graph.Add(graph.Mul(p, graph.Log(p)), graph.Mul(graph.OneMinus(p), graph.Log(graph.OneMinus(p)))))
	size := graph.Mul(mask, graph.Sign(shares)) // which leaves out the padding
	penalty := graph.Add(graph.MulScalar(size, *e.Size), graph.MulScalar(graph.Mul(entropy, shares), *e.Entropy))
	return graph.DivScalar(graph.Add(fit, graph.ReduceAllSum(penalty)), len(nodes))
}

// lookUp traces the model's logits of the nodes, which it overwrites. Every
// batch stays in memory, and around hubs a copy for each edge takes gigabytes.
func (s scorer) lookUp(t *device.Trace, nodes []int32) *graph.Node {
	var distinct []float32
	classes, rowAfter := s.prediction.Classes, make([]int32, len(s.classes)) // 1 + each node's row
	for i, v := range nodes {
		if rowAfter[v] == 0 {
			distinct = append(distinct, s.prediction.Row(int(v))...)
			rowAfter[v] = int32(len(distinct) / classes)
		}
		nodes[i] = rowAfter[v] - 1
	}
	rows := ops.Padded(t.Device, len(distinct)/classes)
	return graph.Gather(t.Floats(ops.Pad(distinct, rows*classes, 0), rows, classes), t.Indices(nodes))
}
