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
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// PGExplainer (Luo et al., 2020) trains one small network to score edges, from
// the model's outputs at an edge's two ends and at the node being explained.
//
// The network, the loss and the edges scored are PyG 2.7's: all edges among the
// nodes within the model's reach. PyG steps once for each node; this trains on
// mini-batches from a seeded sample, whichever nodes are then explained. The network
// sees nothing of an edge but its ends, so the copies of a repeated edge weigh the same.
type PGExplainer struct {
	// TopK keeps only that many edges for each node. The default keeps all.
	TopK int
	// Epochs defaults to 30, and Rate, Adam's learning rate, to 0.003.
	Epochs int
	Rate   float64
	// Size weighs the sum of the mask, and defaults to 0.05. Entropy weighs its
	// mean entropy, and defaults to 1.
	Size, Entropy *float64
	// Sample is the number of nodes trained on. The default is 512, or fewer where
	// a model of over four hops has large receptive fields.
	Sample int
	// Batch is the number of nodes in each step. The default is 32.
	Batch int
	// Memory is as in GNNExplainer, and covers the sample too.
	Memory int
}

// Floor is the least weight that PGExplainer returns. Its weights often
// collapse towards 0; those that a float32 would lose are raised to Floor, and
// stay in the order of their logits.
const Floor = 0x1p-126

// WithDefaults returns e with every default but the sample's written out.
func (e PGExplainer) WithDefaults() PGExplainer {
	e.Epochs, e.Rate = cmp.Or(e.Epochs, 30), cmp.Or(e.Rate, 0.003)
	e.Size, e.Entropy = cmp.Or(e.Size, new(0.05)), cmp.Or(e.Entropy, new(1.0))
	e.Batch, e.Memory = cmp.Or(e.Batch, 32), cmp.Or(e.Memory, DefaultMemory)
	return e
}

func (PGExplainer) String() string { return "PGExplainer" }

// Explain implements Explainer.
func (e PGExplainer) Explain(ctx context.Context, model *gnn.Binding, targets []int, job device.Job) (*Masks, error) {
	e = e.WithDefaults()
	if min(e.Epochs, e.Batch) < 1 || e.Sample < 0 || !(e.Rate > 0) {
		return nil, fmt.Errorf("explain: PGExplainer needs positive epochs, rate, sample and batch, not %d, %v, %d and %d",
			e.Epochs, e.Rate, e.Sample, e.Batch)
	}
	result, err := collect(e.String(), model, targets, e.TopK, e.Memory, job)
	if err != nil {
		return nil, err
	}
	prediction, err := model.Predict(job)
	if err != nil {
		return nil, err
	}
	s := scorer{model, prediction, prediction.Labels()}
	network, err := e.train(ctx, s, job)
	if err != nil {
		return nil, err
	}
	groups := inGroups(result.targets)
	err = job.Quiet().Each(ctx, len(groups), func(i int) error { return s.explain(job.On(), network, groups[i], e.TopK, result) })
	if err != nil {
		return nil, err
	}
	result.Warning = collapse(result.Masks)
	return result.Masks, nil
}

func collapse(m *Masks) string {
	const faint = 0.01
	visible := 0
	for _, mask := range m.Nodes {
		if len(mask.Edges) > 0 && mask.Edges[0].Weight >= faint {
			visible++
		}
	}
	if 2*visible >= len(m.Nodes) || m.NumWeights() == 0 {
		return ""
	}
	return fmt.Sprintf("the masks collapsed: only %d of %d nodes have a weight of %v or more, "+
		"so read their order and not their size", visible, len(m.Nodes), faint)
}

// scorer prepares the network's inputs.
type scorer struct {
	model      *gnn.Binding
	prediction *gnn.Prediction
	classes    []int
}

// induced appends the edges among the nodes within the model's reach of v.
func (s scorer) induced(edges []Edge, walker *graphs.Walker, v int) []Edge {
	for _, target := range walker.Within(v, s.model.Model().Hops()) {
		for _, e := range s.model.Graph().EdgesInto(target) {
			if walker.Reached(e.Source) {
				edges = append(edges, NewEdge(e, 0))
			}
		}
	}
	return edges
}

// inputs appends a row for each edge of v's explanation.
func (s scorer) inputs(rows []float32, edges []Edge, v int) []float32 {
	for _, e := range edges {
		for _, node := range [...]int{int(e.Source), int(e.Target), v} {
			rows = append(rows, s.prediction.Row(node)...)
		}
	}
	return rows
}

func (s scorer) width() int { return 3 * s.prediction.Classes }

// edgeLogits applies the network, a perceptron with one hidden layer.
func edgeLogits(network []*graph.Node, inputs *graph.Node) *graph.Node {
	hidden := gnn.ReLU.Apply(graph.Add(graph.MatMul(inputs, network[0]), network[1]))
	return graph.Add(graph.Einsum("eh,oh->eo", hidden, network[2]), network[3])
}

// explain scores the targets' edges, in pieces that stay in the cache.
func (s scorer) explain(d *device.Device, network []gnn.Tensor, targets []int, topK int, result *collection) error {
	piece := 1 << 10
	if d.Accelerated() {
		piece = 1 << 16
	}
	program, err := d.Compile(func(t *device.Trace) []*graph.Node {
		return []*graph.Node{edgeLogits(feed(t, network), t.Argument(device.Shape(piece, s.width())))}
	})
	if err != nil {
		return err
	}
	defer program.Close()

	var (
		walker  = s.model.Graph().Walker()
		waiting []Mask // with edges in rows, whose logits are still to come
		rows    []float32
	)
	for i, v := range targets {
		mask := Mask{Node: v, Class: s.classes[v], Edges: s.induced(nil, walker, v)}
		waiting, rows = append(waiting, mask), s.inputs(rows, mask.Edges, v)
		if len(rows) < 16*piece*s.width() && i < len(targets)-1 {
			continue
		}
		var logits []float32
		for part := range slices.Chunk(rows, piece*s.width()) {
			out, err := program.Advance(nil, tensors.FromFlatDataAndDimensions(ops.Pad(part, piece*s.width(), 0), piece, s.width()))
			if err != nil {
				return err
			}
			logits = append(logits, out[0]...)
		}
		for _, mask := range waiting {
			mask.Edges, logits = rankByLogit(mask.Edges, logits, topK), logits[len(mask.Edges):]
			result.put(mask)
		}
		waiting, rows = waiting[:0], rows[:0]
	}
	return nil
}

func rankByLogit(edges []Edge, logits []float32, topK int) []Edge {
	for i := range edges {
		edges[i].Weight = logits[i]
	}
	edges = heaviest(edges, topK)
	for i, e := range edges {
		edges[i].Weight = float32(max(1/(1+math.Exp(-float64(e.Weight))), Floor))
	}
	return edges
}
