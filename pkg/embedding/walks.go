package embedding

import (
	"math"
	"math/rand/v2"
	"sort"

	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// randomWalks draws walks that go against the direction of the edges.
type randomWalks struct {
	graph  *graphs.Graph
	random *rand.Rand
	// sums has, by edge id, the running sum of the weights' magnitudes over the edges
	// into one node. It is nil for a graph without weights.
	sums []float64
}

func newRandomWalks(g *graphs.Graph, random *rand.Rand) randomWalks {
	w := randomWalks{graph: g, random: random}
	if !g.Reading().Weighted {
		return w
	}
	for v := range g.NumNodes() {
		sum := 0.0
		for range g.Degree(v) {
			sum += math.Abs(float64(g.Weight(len(w.sums))))
			w.sums = append(w.sums, sum)
		}
	}
	return w
}

func (w randomWalks) from(start, length int) []int {
	walk := append(make([]int, 0, length), start)
	for len(walk) < length {
		next, found := w.step(walk[len(walk)-1])
		if !found {
			break
		}
		walk = append(walk, next)
	}
	return walk
}

// step draws the source of an edge into v, unless none has any weight.
func (w randomWalks) step(v int) (source int, found bool) {
	sources, firstEdge := w.graph.In(v)
	if len(sources) == 0 {
		return 0, false
	}
	if w.sums == nil {
		return sources[w.random.IntN(len(sources))], true
	}
	sums := w.sums[firstEdge:][:len(sources)]
	point := w.random.Float64() * sums[len(sums)-1]
	rank := sort.Search(len(sums), func(i int) bool { return sums[i] > point })
	if rank == len(sums) {
		return 0, false
	}
	return sources[rank], true
}
