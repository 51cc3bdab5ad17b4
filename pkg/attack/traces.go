package attack

import (
	"math"
	"slices"

	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Traces are the signs by which a defender could notice some flips.
type Traces struct {
	// DegreeDistance is that between the graph before and after: see graphs.DegreeDistance.
	DegreeDistance float64
	// EndDegrees has the degree, before the attack, of each end of each flip.
	EndDegrees []float64
	// MostAtNode is the most flips that share an end.
	MostAtNode int
	// Similarities are those of the inserted links.
	Similarities []float64
}

// TracesOf measures the flips on g.
func TracesOf(g *graphs.Graph, flips graphs.Flips) (t Traces, _ error) {
	edited, err := g.Apply(flips)
	if err != nil {
		return t, err
	}
	t.DegreeDistance, t.Similarities = graphs.DegreeDistance(g, edited), Similarities(g, flips.Insert)
	at := map[int]int{}
	for _, l := range slices.Concat(flips.Insert, flips.Delete) {
		for _, v := range []int{l.U, l.V} {
			at[v]++
			t.EndDegrees, t.MostAtNode = append(t.EndDegrees, float64(g.Degree(v))), max(t.MostAtNode, at[v])
		}
	}
	return t, nil
}

// Similarities returns the cosine of the angle between the features of each
// pair, or 0 where one has none.
func Similarities(g *graphs.Graph, pairs []graphs.Link) []float64 {
	x := g.Features()
	row := make([]float64, x.Width())
	dot := func(u, v int) (sum float64) {
		own, values := x.Row(u)
		for i, c := range own {
			row[c] += float64(values[i])
		}
		columns, values := x.Row(v)
		for i, c := range columns {
			sum += row[c] * float64(values[i])
		}
		for _, c := range own {
			row[c] = 0
		}
		return sum
	}
	cosines := make([]float64, len(pairs))
	for i, l := range pairs {
		if product := dot(l.U, l.V); product != 0 {
			cosines[i] = product / math.Sqrt(dot(l.U, l.U)*dot(l.V, l.V))
		}
	}
	return cosines
}
