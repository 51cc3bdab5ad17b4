package shapley

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// Scores are those of a set of a Design, and of all the other players.
type Scores struct{ With, Without float32 }

// Solve returns the players' values, which add up to total: the score of all the players less
// that of none. It also estimates a value's standard error, from how far the two halves of the
// drawn sets disagree.
func (d *Design) Solve(scores []Scores, total float64) (values []float64, deviation float64) {
	// Under the constraint on the sum, a set and its complement ask one thing of the values:
	// that the set's add up to the mean of what the two scores imply. The fit is of each
	// value's difference from an even share, so the constraint is that those add up to 0.
	even, wanted := total/float64(d.players), make([]float64, len(d.Sets))
	for i, set := range d.Sets {
		wanted[i] = (float64(scores[i].With)-float64(scores[i].Without)+total)/2 - even*float64(len(set))
	}
	values = make([]float64, d.players)
	if d.Exact() {
		d.fit(values, wanted, func(int) float64 { return 1 }, 1e-9)
	} else {
		// The sampling error is far above this tolerance.
		const tolerance = 1e-3
		first, second := make([]float64, d.players), make([]float64, d.players)
		d.fit(first, wanted, d.half(0), tolerance)
		d.fit(second, wanted, d.half(1), tolerance)
		deviation = floats.Distance(first, second, 2) / math.Sqrt(float64(d.players)) / 2
		floats.Scale(0.5, floats.AddTo(values, first, second))
		if len(d.Sets) < 16*d.players { // with more sets than that, the mean is as good as one fit to all
			d.fit(values, wanted, func(int) float64 { return 1 }, tolerance)
		}
	}
	floats.AddConst(even, values)
	return values, deviation
}

// half returns how many times each set counts when only every other drawn one does.
func (d *Design) half(parity int) func(set int) float64 {
	return func(set int) float64 {
		if set < d.listed {
			return 1
		}
		return float64(2 * ((set + parity) % 2))
	}
}

// fit improves x, which adds up to 0, by conjugate gradients. No matrix of players x players is
// made, and a few steps are enough, since the sets treat all players nearly alike.
func (d *Design) fit(x, wanted []float64, times func(set int) float64, tolerance float64) {
	// project gives each player the weighted sum of its sets' terms, less the mean of those.
	project := func(result []float64, term func(i int, set []int32) float64) {
		clear(result)
		for i, set := range d.Sets {
			if weight := times(i) * d.weights[i]; weight != 0 {
				weight *= term(i, set)
				for _, p := range set {
					result[p] += weight
				}
			}
		}
		floats.AddConst(-stat.Mean(result, nil), result)
	}
	residual, direction, product := make([]float64, d.players), make([]float64, d.players), make([]float64, d.players)
	project(residual, func(i int, set []int32) float64 { return wanted[i] - sumOver(set, x) })
	copy(direction, residual)
	const mostSteps = 200
	squares := floats.Dot(residual, residual)
	for range mostSteps {
		project(product, func(_ int, set []int32) float64 { return sumOver(set, direction) })
		curvature := floats.Dot(direction, product)
		if curvature <= 0 { // a NaN goes on, and so shows in the result
			return
		}
		step := squares / curvature
		floats.AddScaled(x, step, direction)
		floats.AddScaled(residual, -step, product)
		previous := squares
		squares = floats.Dot(residual, residual)
		if step*math.Sqrt(squares) <= tolerance*floats.Norm(x, 2) { // the next step would be about that long
			return
		}
		floats.AddScaledTo(direction, residual, squares/previous, direction)
	}
}

func sumOver(set []int32, values []float64) (sum float64) {
	for _, p := range set {
		sum += values[p]
	}
	return sum
}
