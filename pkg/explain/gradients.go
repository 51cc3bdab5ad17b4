package explain

import (
	"cmp"
	"context"
	"fmt"

	"github.com/gomlx/gomlx/core/autodiff"
	"github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/integrate/quad"

	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

// Saliency (Simonyan et al., 2014) weighs an edge by the magnitude of the
// score's slope along its mask, on the unmasked graph. A node's weights are
// divided by its largest. It costs one gradient on the receptive fields.
type Saliency struct {
	// Score defaults to LogOdds.
	Score Score
	// TopK, Features, Labels and Memory are as in GNNExplainer. A feature's
	// weight is the slope along its mask, which is gradient x input.
	TopK     int
	Features gnn.FeatureMask
	Labels   gnn.Labels
	Memory   int
}

// WithDefaults returns e with every default written out.
func (e Saliency) WithDefaults() Saliency {
	e.Score, e.Labels = cmp.Or(e.Score, LogOdds), cmp.Or(e.Labels, gnn.PredictedLabels)
	e.Memory = cmp.Or(e.Memory, DefaultMemory)
	return e
}

func (Saliency) String() string { return "Saliency" }

// Explain implements Explainer.
func (e Saliency) Explain(ctx context.Context, model *gnn.Binding, targets []int, job device.Job) (*Masks, error) {
	f := fieldwise{method: e.String(), topK: e.TopK, features: e.Features, labels: e.Labels, memory: e.Memory, relative: true}
	return f.explain(ctx, model, targets, job, func(c chunk) []*graph.Node {
		slopes := e.Score.slopes(c.unmasked, c.oneHot, c.ones)
		for k, slope := range slopes {
			slopes[k] = graph.Abs(slope)
		}
		return slopes
	})
}

// IntegratedGradients (Sundararajan et al., 2017) weighs an edge by the mean
// slope of the score along its mask, as all the masks go from 0 to 1. That is
// the edge's share of the change in the score. Edges that count against the
// class are left out, and a node's weights are divided by its largest.
type IntegratedGradients struct {
	// Steps is the number of Gauss-Legendre points, each of which costs a
	// gradient on the receptive fields. The default is DefaultSteps.
	Steps int
	// Score defaults to LogOdds.
	Score Score
	// TopK, Features, Labels and Memory are as in GNNExplainer.
	TopK     int
	Features gnn.FeatureMask
	Labels   gnn.Labels
	Memory   int
}

// DefaultSteps is the default of IntegratedGradients.Steps, and Captum's.
const DefaultSteps = 50

// WithDefaults returns e with every default written out.
func (e IntegratedGradients) WithDefaults() IntegratedGradients {
	e.Score, e.Labels = cmp.Or(e.Score, LogOdds), cmp.Or(e.Labels, gnn.PredictedLabels)
	e.Steps, e.Memory = cmp.Or(e.Steps, DefaultSteps), cmp.Or(e.Memory, DefaultMemory)
	return e
}

func (IntegratedGradients) String() string { return "Integrated gradients" }

// Explain implements Explainer.
func (e IntegratedGradients) Explain(ctx context.Context, model *gnn.Binding, targets []int, job device.Job) (*Masks, error) {
	const mostSteps = 1 << 16
	if e = e.WithDefaults(); e.Steps < 1 || e.Steps > mostSteps {
		return nil, fmt.Errorf("explain: integrated gradients take 1 to %d steps, not %d", mostSteps, e.Steps)
	}
	f := fieldwise{method: e.String(), topK: e.TopK, features: e.Features, labels: e.Labels, memory: e.Memory, relative: true}
	return f.explain(ctx, model, targets, job, e.integrate)
}

func (e IntegratedGradients) integrate(c chunk) []*graph.Node {
	points, shares := make([]float32, e.Steps), make([]float32, e.Steps)
	for i := range points {
		point, share := quad.Legendre{}.FixedLocationSingle(e.Steps, i, 0, 1)
		points[i], shares[i] = float32(point), float32(share)
	}
	pointOf, shareOf := c.trace.Floats(points, e.Steps, 1), c.trace.Floats(shares, e.Steps, 1)
	var zeros []*graph.Node
	for _, ones := range c.ones {
		zeros = append(zeros, graph.ZerosLike(ones))
	}
	return ops.Repeat(0, e.Steps, zeros, func(i *graph.Node, sums []*graph.Node) []*graph.Node {
		now := matches(e.Steps, i)
		point, share := graph.ReduceAllSum(graph.Mul(pointOf, now)), graph.ReduceAllSum(graph.Mul(shareOf, now))
		var masks []*graph.Node
		for _, ones := range c.ones {
			masks = append(masks, graph.Mul(ones, point))
		}
		slopes := e.Score.slopes(c.Logits(masks...), c.oneHot, masks)
		for k, slope := range slopes {
			slopes[k] = graph.Add(sums[k], graph.Mul(slope, share))
		}
		return slopes
	})
}

// slopes returns the gradient of each target's score, which has slots of its own.
func (s Score) slopes(logits, oneHot *graph.Node, masks []*graph.Node) []*graph.Node {
	return autodiff.Gradient(graph.ReduceAllSum(s.of(logits, oneHot)), masks...)
}
