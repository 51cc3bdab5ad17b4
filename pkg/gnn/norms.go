package gnn

import (
	"cmp"
	"sync"

	"github.com/gomlx/gomlx/core/graph"
)

const defaultNormEps = 1e-5

// BatchNorm is torch's BatchNorm1d. For each column:
//
//	h = bias + weight (x - mean) / sqrt(variance + Eps)
//
// Training takes the mean and the variance over all the graph's nodes or edges,
// and keeps their running averages in "running_mean" and "running_var".
// Everything else uses those, and so treats each row on its own.
type BatchNorm struct {
	// Eps defaults to 1e-5.
	Eps float64
	// Momentum is an epoch's share of the running averages. The default is 0.1.
	Momentum float64
	// NoAffine leaves out the weight and the bias.
	NoAffine bool
}

// The names of a BatchNorm's buffers.
const runningMean, runningVariance = "running_mean", "running_var"

// Apply returns rows as wide as those of x.
func (l BatchNorm) Apply[R Rows[R]](p Params, x R) R {
	mean, variance := p.Buffer(runningMean, Zeros, x.Width()), p.Buffer(runningVariance, Constant(1), x.Width())
	if p.batch == nil {
		scale := inverseDeviation(variance, l.Eps)
		x = byColumn(x, scale, graph.Neg(graph.Mul(mean, scale)))
	} else {
		x = l.inTraining(p, x, mean, variance)
	}
	if l.NoAffine {
		return x
	}
	return p.Bias("bias", Zeros, p.gain(x))
}

// inTraining standardises x by its own moments, and moves the stored ones towards them.
func (l BatchNorm) inTraining[R Rows[R]](p Params, x R, storedMean, storedVariance *graph.Node) R {
	_, ofEdges := any(x).(Edges)
	var once sync.Once // values on edges are traced again for each hop that reads them
	return x.Transform(x.Width(), func(rows *graph.Node) *graph.Node {
		isMember, count := p.batch.members(p.pass, ofEdges)
		mean, variance := moments(rows, isMember, count)
		once.Do(func() {
			// torch applies Bessel's correction to the running variance alone.
			unbiased := graph.MulScalar(variance, float64(count)/float64(max(count-1, 1)))
			momentum := cmp.Or(l.Momentum, 0.1)
			p.batch.average(p.prefix+runningMean, storedMean, mean, momentum)
			p.batch.average(p.prefix+runningVariance, storedVariance, unbiased, momentum)
		})
		return standardised(rows, asRow(mean), asRow(variance), l.Eps)
	})
}

// LayerNorm is torch's, and PyG's with mode="node". It has BatchNorm's formula,
// with the mean and the variance of each row.
type LayerNorm struct {
	// Eps defaults to 1e-5.
	Eps float64
	// NoAffine leaves out the weight and the bias.
	NoAffine bool
	NoBias   bool
}

// Apply returns rows as wide as those of x.
func (l LayerNorm) Apply[R Rows[R]](p Params, x R) R {
	h := x.Transform(x.Width(), func(rows *graph.Node) *graph.Node {
		mean := graph.ReduceAndKeep(rows, graph.ReduceMean, 1) // [rows, 1]
		variance := graph.ReduceAndKeep(graph.Square(graph.Sub(rows, mean)), graph.ReduceMean, 1)
		return standardised(rows, mean, variance, l.Eps)
	})
	if l.NoAffine {
		return h
	}
	return p.biasUnless(l.NoBias, "bias", Zeros, p.gain(h))
}

func standardised(rows, mean, variance *graph.Node, eps float64) *graph.Node {
	return graph.Mul(graph.Sub(rows, mean), inverseDeviation(variance, eps))
}

func inverseDeviation(variance *graph.Node, eps float64) *graph.Node {
	return graph.Rsqrt(graph.AddScalar(variance, cmp.Or(eps, defaultNormEps)))
}

// gain multiplies each row by "weight", of shape [x.Width()].
func (p Params) gain[R Rows[R]](x R) R {
	return byColumn(x, p.Weight("weight", Constant(1), x.Width()), nil)
}

// UnitLength divides each row by its Euclidean length, or by 1e-12 if that is
// more, as torch.nn.functional.normalize does.
func UnitLength(x Nodes) Nodes {
	const shortest = 1e-12
	return x.Map(func(rows *graph.Node) *graph.Node {
		squares := graph.ReduceAndKeep(graph.Square(rows), graph.ReduceSum, 1)
		return graph.Div(rows, graph.Sqrt(graph.MaxScalar(squares, shortest*shortest)))
	})
}
