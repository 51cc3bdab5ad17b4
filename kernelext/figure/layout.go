package figure

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/gnnprobe/gnnprobe/internal/seeded"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// layOut places the nodes in the unit square, about as far apart as they are in
// the graph, by stochastic descent on the stress (Zheng, Pawar and Goodman, 2019).
// gonum's Isomap puts a node's leaves on one spot, and its Eades crosses them.
func layOut(g *graphs.Graph) []r2.Vec {
	const rounds = 60
	n, random := g.NumNodes(), seeded.Rand(0, "layout")
	g, _ = g.ReadAs(graphs.Reading{}) // for distances without direction; this reading cannot fail
	distance, farthest := hopDistances(g)
	at := make([]r2.Vec, n)
	for v := range at {
		at[v] = r2.Vec{X: random.Float64(), Y: random.Float64()}
	}
	for round := range rounds {
		rate := farthest * farthest * math.Pow(0.02/(farthest*farthest), float64(round)/(rounds-1))
		for _, pair := range random.Perm(n * n) {
			if u, v := pair/n, pair%n; u < v {
				want, apart := distance[pair], r2.Sub(at[u], at[v])
				move := r2.Scale(min(rate/(want*want), 1)*(1-want/max(r2.Norm(apart), 1e-9))/2, apart)
				at[u], at[v] = r2.Sub(at[u], move), r2.Add(at[v], move)
			}
		}
	}
	low, high := at[0], at[0]
	for _, p := range at {
		low, high = r2.Vec{X: min(low.X, p.X), Y: min(low.Y, p.Y)}, r2.Vec{X: max(high.X, p.X), Y: max(high.Y, p.Y)}
	}
	for v, p := range at { // a small graph is centred, and not stretched to the edges
		at[v] = r2.Vec{
			X: 0.5 + (p.X-(low.X+high.X)/2)/max(high.X-low.X, 2),
			Y: 0.5 + (p.Y-(low.Y+high.Y)/2)/max(high.Y-low.Y, 2),
		}
	}
	return at
}

// hopDistances returns the distance of each pair, row-major. Pairs that no path
// joins get a middling distance, which keeps components side by side.
func hopDistances(g *graphs.Graph) (distance []float64, farthest float64) {
	n := g.NumNodes()
	distance, farthest = slices.Repeat([]float64{-1}, n*n), 1
	for u := range n {
		row := distance[u*n:][:n]
		row[u] = 0
		for _, v := range g.Walker().Within(u, n) {
			for _, next := range g.Neighbours(v) {
				if row[next] < 0 {
					row[next], farthest = row[v]+1, max(farthest, row[v]+1)
				}
			}
		}
	}
	for i, d := range distance {
		if d < 0 {
			distance[i] = farthest/2 + 1
		}
	}
	return distance, farthest
}
