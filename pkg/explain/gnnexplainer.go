package explain

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/internal/seeded"
	"github.com/gnnprobe/gnnprobe/internal/softmask"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

// GNNExplainer (Ying et al., 2019) learns, for each node, a small and decisive
// mask under which the model still gives the node its class. It computes what
// PyG 2.7 does, in time linear in the total size of the receptive fields.
type GNNExplainer struct {
	// TopK keeps only that many edges for each node. The default keeps all.
	TopK int
	// Epochs defaults to 200, and Rate, Adam's learning rate, to 0.01.
	Epochs int
	Rate   float64
	// Size weighs the sum of the edge mask, and defaults to 0.005. Entropy
	// weighs its mean entropy, and defaults to 1.
	Size, Entropy *float64
	// InitStd is the deviation of the edges' first logits. The default is
	// sqrt(2 / nodes). At new(0.0), the features' logits start from 0 too.
	InitStd *float64
	// Features asks for a feature mask, learned together with the edge mask.
	Features gnn.FeatureMask
	// Labels says which class to explain: the predicted one, which is the default,
	// the true one, or any, as in gnn.Class("Theory").
	Labels gnn.Labels
	// Memory is the budget in bytes for the nodes in progress. The default is
	// DefaultMemory. The result may take the larger of the two.
	Memory int
}

// PyG's settings for a feature mask.
const (
	featureSize    = 1.0
	featureEntropy = 0.1
	featureInitStd = 0.1
)

// WithDefaults returns e with every default that does not depend on the graph
// written out.
func (e GNNExplainer) WithDefaults() GNNExplainer {
	e.Epochs, e.Rate = cmp.Or(e.Epochs, 200), cmp.Or(e.Rate, 0.01)
	e.Size, e.Entropy = cmp.Or(e.Size, new(0.005)), cmp.Or(e.Entropy, new(1.0))
	e.Labels, e.Memory = cmp.Or(e.Labels, gnn.PredictedLabels), cmp.Or(e.Memory, DefaultMemory)
	return e
}

func (GNNExplainer) String() string { return "GNNExplainer" }

// Explain implements Explainer.
func (e GNNExplainer) Explain(ctx context.Context, model *gnn.Binding, targets []int, job device.Job) (*Masks, error) {
	e = e.WithDefaults()
	e.InitStd = cmp.Or(e.InitStd, new(math.Sqrt(2/float64(model.Graph().NumNodes()))))
	if e.Epochs < 1 || !(e.Rate > 0) || !(*e.InitStd >= 0) {
		return nil, fmt.Errorf("explain: GNNExplainer needs positive epochs and rate, and a deviation of at least 0, "+
			"not %d, %v and %v", e.Epochs, e.Rate, *e.InitStd)
	}
	f := fieldwise{method: e.String(), topK: e.TopK, features: e.Features, labels: e.Labels, memory: e.Memory}
	return f.explain(ctx, model, targets, job, func(c chunk) []*graph.Node { return e.optimise(c, job.Seed) })
}

// optimise traces the edge mask, and any feature mask.
func (e GNNExplainer) optimise(c chunk, seed uint64) []*graph.Node {
	edges := startMask(c, c.Slots, c.Edges, *e.InitStd, seed, "edges")
	edges.Sum, edges.Entropy = *e.Size, *e.Entropy
	masks := []softmask.Mask{edges}
	if e.Features != gnn.NoFeatures {
		std := featureInitStd
		if *e.InitStd == 0 {
			std = 0
		}
		features := startMask(c, c.FeatureSlots, c.Cells, std, seed, "features")
		features.Mean, features.Entropy = featureSize, featureEntropy
		masks = append(masks, features)
	}
	loss := func(weights []*graph.Node) *graph.Node { return ops.CrossEntropy(c.Logits(weights...), c.oneHot) }
	return softmask.Optimiser{Steps: e.Epochs, Rate: e.Rate, Gated: true}.Minimise(masks, loss)
}

// startMask draws each target's logits from a stream of its own, so that they
// do not depend on the other targets.
func startMask[T any](
	c chunk, slots int, slotsOf func(int) iter.Seq2[int, T], std float64, seed uint64, purpose string,
) softmask.Mask {
	t := c.trace
	logits, owner := make([]float32, slots), slices.Repeat([]int32{ops.None}, slots)
	err := t.Device.InParts(len(c.targets), func(from, to int) error {
		for i := from; i < to; i++ {
			random := seeded.Rand(seed, purpose, c.targets[i])
			for slot := range slotsOf(i) {
				logits[slot], owner[slot] = float32(std*random.NormFloat64()), int32(i)
			}
		}
		return nil
	})
	if err != nil {
		panic(err) // for Device.Compile to catch
	}
	return softmask.Mask{
		Start: t.Floats(logits, slots, 1),
		Owner: ops.NewIndex(t, owner, ops.Padded(t.Device, len(c.targets))),
	}
}
