package shapley_test

import (
	"fmt"
	"math"
	"math/bits"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/internal/seeded"
	"github.com/gnnprobe/gnnprobe/internal/shapley"
)

// game scores the coalition whose players are the set bits.
type game func(members uint) float64

func solve(players, samples int, seed uint64, score game) (values []float64, deviation float64, exact bool) {
	d, all := shapley.NewDesign(players, samples, seeded.Rand(seed, "design")), uint(1)<<players-1
	scores := make([]shapley.Scores, len(d.Sets))
	for i, set := range d.Sets {
		var members uint
		for _, p := range set {
			members |= 1 << p
		}
		scores[i] = shapley.Scores{With: float32(score(members)), Without: float32(score(all &^ members))}
	}
	values, deviation = d.Solve(scores, score(all)-score(0))
	return values, deviation, d.Exact()
}

func ExampleDesign() {
	// Player 0 has the only left glove, and each of the others a right one.
	values, _, _ := solve(3, 16, 0, func(members uint) float64 { return float64(members & 1 * min(members>>1, 1)) })
	fmt.Printf("%.3f\n", values)
	// Output: [0.667 0.167 0.167]
}

func byDefinition(players int, score game) []float64 {
	values := make([]float64, players)
	for members := range uint(1) << players {
		for p := range players {
			if members&(1<<p) == 0 {
				orders := float64(players * combin.Binomial(players-1, bits.OnesCount(members)))
				values[p] += (score(members|1<<p) - score(members)) / orders
			}
		}
	}
	return values
}

// saturating has players who help and harm, and whose effects depend on each other.
func saturating(players int) game {
	weights := seeded.Uniform(seeded.Rand(0, "game", players), players, 1)
	return func(members uint) float64 {
		sum := 0.3
		for p, w := range weights {
			sum += float64(w) * float64(members>>p&1)
		}
		return math.Tanh(sum) + float64(members&1*(members>>(players-1)))
	}
}

func TestFewPlayersGetExactValues(t *testing.T) {
	for players := 1; players <= 10; players++ {
		got, deviation, exact := solve(players, max(1<<players-2, 16), 0, saturating(players))
		if !exact || deviation != 0 {
			t.Errorf("%d players: exact %t, with an error of %v", players, exact, deviation)
		}
		fx.Near(t, fmt.Sprint(players, " players"), got, byDefinition(players, saturating(players)), 1e-6)
	}
}

func TestTheErrorEstimateMatchesTheError(t *testing.T) {
	const players, seeds = 16, 30
	score := saturating(players)
	want := byDefinition(players, score)
	for _, samples := range []int{200, 1000, 10_000} {
		var errors, estimates float64
		for seed := range uint64(seeds) {
			got, deviation, exact := solve(players, samples, seed, score)
			if sum := floats.Sum(got); exact || math.Abs(sum-floats.Sum(want)) > 1e-9 {
				t.Fatalf("exact %t, and the values add up to %v, not %v", exact, sum, floats.Sum(want))
			}
			errors, estimates = errors+floats.Distance(got, want, 2)/math.Sqrt(players), estimates+deviation
		}
		if ratio := estimates / errors; ratio < 0.7 || ratio > 1.6 || errors/seeds > 0.5/math.Sqrt(float64(samples)) {
			t.Errorf("%d samples: the mean error is %v, and its estimate %v", samples, errors/seeds, estimates/seeds)
		}
	}
}

func TestFewerSamplesThanPlayersStillAddUp(t *testing.T) {
	score := saturating(60)
	got, deviation, _ := solve(60, 16, 0, score)
	if want := score(1<<60-1) - score(0); math.Abs(floats.Sum(got)-want) > 1e-9 || !(deviation > 0.01) {
		t.Errorf("the values add up to %v, not %v, with an error of %v", floats.Sum(got), want, deviation)
	}
}
