package gnn

import (
	"math"
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// fewMeasurements is the most features that dropout spares.
const fewMeasurements = 32

// wholeInput is an architecture without dropout on its input. One word among
// hundreds can be spared, but an age dropped to 0 is another age.
type wholeInput struct{ Architecture }

func (a wholeInput) Forward(p Params, g Layout, x Nodes, classes int) Nodes {
	x.drop = func(float64) Nodes { return x }
	return a.Architecture.Forward(p, g, x, classes)
}

// units has a factor for each input feature, or is nil if all are 1. Training
// learns the matrices on the input in these units, as if each feature were
// about 1, while the weights that it returns still take the raw features.
type units []float32

// inputUnits rescales the raw features whose typical size would defeat the
// initial ranges and Adam's steps.
func inputUnits(x *graphs.Features) units {
	const smallest, largest = 0.01, 10
	squares, counts := make([]float64, x.Width()), make([]float64, x.Width())
	for v := range x.Rows() {
		columns, values := x.Row(v)
		for i, c := range columns {
			squares[c] += float64(values[i]) * float64(values[i])
			counts[c]++
		}
	}
	var u units
	for c := range squares {
		if size := math.Sqrt(squares[c] / counts[c]); size > largest || size < smallest && size > 1e-20 {
			if u == nil {
				u = slices.Repeat(units{1}, x.Width())
			}
			u[c] = float32(1 / size)
		}
	}
	return u
}

// trace turns the learned values into weights.
func (u units) trace(t *device.Trace, specs []engine.WeightSpec, learned []*graph.Node) []*graph.Node {
	weights := slices.Clone(learned)
	for k, s := range specs {
		if u != nil && s.OnInput {
			weights[k] = graph.Mul(weights[k], t.Floats(u, 1, len(u)))
		}
	}
	return weights
}

// apply is trace on the host, and in place.
func (u units) apply(specs []engine.WeightSpec, learned [][]float32) [][]float32 {
	for k, weight := range learned {
		if u != nil && specs[k].OnInput {
			for i := range weight {
				weight[i] *= u[i%len(u)]
			}
		}
	}
	return learned
}

// areMeasurements reports whether the features are unlike a bag of words, which
// is wide, mostly 0, never negative, and has no count that nearly every node has.
func areMeasurements(x *graphs.Features) bool {
	aboveOne := make([]int32, x.Width())
	for v := range x.Rows() {
		columns, values := x.Row(v)
		for i, value := range values {
			if value < 0 {
				return true
			} else if value > 1 {
				aboveOne[columns[i]]++
			}
		}
	}
	return x.Width() == 1 || 2*x.Stored() > x.Rows()*x.Width() || 10*int(slices.Max(aboveOne)) > 9*x.Rows()
}
