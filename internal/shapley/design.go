// Package shapley estimates Shapley values as KernelSHAP does (Lundberg and Lee, 2017): they
// are the weighted least-squares fit of a sum to the scores of coalitions. It knows nothing of graphs.
package shapley

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Design is the coalitions to score. Each of its sets stands for two: itself, and all the other players.
type Design struct {
	Sets [][]int32

	players int
	weights []float64 // of each set
	listed  int       // the first so many sets are all those of their sizes; the others are drawn
}

// NewDesign returns a design of about that many coalitions. Each size of coalition has a mass
// in proportion to 1 / (size x (players - size)). The smallest and largest sizes are listed
// whole for as far as their share of the samples covers them, and the rest are drawn.
func NewDesign(players, samples int, random *rand.Rand) *Design {
	d, mass := &Design{players: players}, masses(players)
	left, fits := float64(samples/2), math.Exp2(float64(players))-2 <= float64(samples)
	size, sets := 1, float64(players) // of that size
	for ; size < len(mass); size++ {
		count := sets
		if 2*size == players { // a set's complement is then another of the same size
			count /= 2
		}
		if !fits && count > left*mass[size]/floats.Sum(mass[size:]) {
			break
		}
		d.list(size, int(count), mass[size]/count)
		left, sets = left-count, math.Round(sets*float64(players-size)/float64(size+1))
	}
	if d.listed = len(d.Sets); size < len(mass) {
		d.draw(int(left), size, mass, random)
	}
	return d
}

// masses returns that of each size up to half the players, with its complement's.
func masses(players int) []float64 {
	mass := make([]float64, players/2+1)
	for size := 1; size < len(mass); size++ {
		if mass[size] = 2 / float64(size*(players-size)); 2*size == players {
			mass[size] /= 2
		}
	}
	return mass
}

// Bytes estimates the memory that a design and its scores take.
func Bytes(players, samples int) int {
	const perSet = 200
	meanSize := float64(players) / math.Log(float64(players)+2)
	return int(min(float64(samples), math.Exp2(float64(players))) / 2 * (perSet + 4*meanSize))
}

// Exact reports whether the design has every coalition.
func (d *Design) Exact() bool { return d.listed == len(d.Sets) }

// list adds the first sets of a size, in lexical order. The first half are those with player 0.
func (d *Design) list(size, count int, weight float64) {
	set, room := make([]int32, size), make([]int32, 0, size*count)
	for i := range set {
		set[i] = int32(i)
	}
	for range count {
		room = append(room, set...)
		d.Sets, d.weights = append(d.Sets, slices.Clip(room[len(room)-size:])), append(d.weights, weight)
		i := size - 1
		for i > 0 && int(set[i]) == d.players-size+i {
			i--
		}
		for set[i]++; i+1 < size; i++ {
			set[i+1] = set[i] + 1
		}
	}
}

// draw adds sets of the sizes from smallest on. They are spread evenly over those sizes' mass.
func (d *Design) draw(count, smallest int, mass []float64, random *rand.Rand) {
	weight := floats.Sum(mass[smallest:]) / float64(count)
	sizes, total := make([]int, count), 0
	size, ahead := smallest, mass[smallest]-weight*random.Float64()
	for i := range sizes {
		for ; ahead < 0 && size+1 < len(mass); ahead += mass[size] {
			size++
		}
		sizes[i], total, ahead = size, total+size, ahead-weight
	}
	deck, room := make([]int32, d.players), make([]int32, 0, total)
	for p := range deck {
		deck[p] = int32(p)
	}
	for _, size := range sizes {
		for i := range size {
			j := i + int(uint64(random.Uint32())*uint64(d.players-i)>>32) // twice as quick as IntN
			deck[i], deck[j] = deck[j], deck[i]
		}
		room = append(room, deck[:size]...)
		d.Sets, d.weights = append(d.Sets, slices.Clip(room[len(room)-size:])), append(d.weights, weight)
	}
}
