package conformance

import (
	"fmt"
	"math"
	"slices"

	"github.com/gomlx/gomlx/core/autodiff"
	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/internal/seeded"
	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// checkGradient compares the gradient of some rows of logits, with respect to a
// column of numbers on the edges, with finite differences. Setup returns the
// column's length and the logits as its function. A step across an activation's
// kink spoils one difference, so most of the directions must agree, not all.
func (s *subject) checkGradient(rows int, setup func(*device.Trace) (int, func(*graph.Node) *graph.Node)) error {
	const directions, step = 5, 2e-3
	out, err := s.job.Device.Eval(func(t *device.Trace) (slopes []*graph.Node) {
		random := seeded.Rand(s.job.Seed, "gradient")
		length, logits := setup(t)
		mix := t.Floats(seeded.Uniform(random, rows*classes, 1), rows, classes)
		score := func(w *graph.Node) *graph.Node {
			return graph.ReduceAllSum(graph.Mul(ops.Rows(logits(w), 0, rows), mix))
		}
		column := func(bound float64) *graph.Node { return t.Floats(seeded.Uniform(random, length, bound), length, 1) }
		at := graph.AddScalar(column(0.2), 0.6)
		gradient := autodiff.Gradient(score(at), at)[0]
		for range directions {
			move := column(step)
			difference := graph.DivScalar(graph.Sub(score(graph.Add(at, move)), score(graph.Sub(at, move))), 2*step)
			byGradient := graph.DivScalar(graph.ReduceAllSum(graph.Mul(gradient, move)), step)
			slopes = append(slopes, graph.Stack([]*graph.Node{byGradient, difference}, 0))
		}
		return slopes
	})
	if err != nil {
		return err
	}
	var largest float64
	for _, pair := range out {
		largest = math.Max(largest, math.Abs(float64(pair[1])))
	}
	// A maximum does not change with the strengths, so its differences are rounding alone.
	tolerance := 0.05*largest + 2e-4*magnitude(s.logits)
	wrong := slices.DeleteFunc(out, func(pair []float32) bool { return math.Abs(float64(pair[0]-pair[1])) <= tolerance })
	if len(wrong) > directions/2 {
		return fmt.Errorf("a slope is %.3g by the gradient, but %.3g by finite differences", wrong[0][0], wrong[0][1])
	}
	return nil
}
