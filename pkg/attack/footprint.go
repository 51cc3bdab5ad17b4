package attack

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Footprint has the signs by which a defender could notice some flips. Its degrees
// are those that Degrees gives.
type Footprint struct {
	// DegreeDistance is the Kolmogorov-Smirnov distance between the degrees before
	// and after: 0 if their distributions are equal, and 1 if they do not overlap.
	DegreeDistance float64
	// EndDegrees has the degree, before the attack, of each end of each flip.
	EndDegrees []float64
	// MostAtNode is the most flips that share an end.
	MostAtNode int
	// Similarities are those of the inserted links.
	Similarities []float64
}

// FootprintOf measures the flips on g.
func FootprintOf(g *graphs.Graph, flips graphs.Flips) (f Footprint, _ error) {
	edited, err := g.Apply(flips)
	if err != nil {
		return f, err
	}
	before, after, flipsAt := Degrees(g), Degrees(edited), map[int]int{}
	for _, l := range slices.Concat(flips.Insert, flips.Delete) {
		for _, v := range []int{l.U, l.V} {
			flipsAt[v]++
			f.EndDegrees, f.MostAtNode = append(f.EndDegrees, before[v]), max(f.MostAtNode, flipsAt[v])
		}
	}
	slices.Sort(before)
	slices.Sort(after)
	f.DegreeDistance = stat.KolmogorovSmirnov(before, nil, after, nil)
	f.Similarities = Similarities(g, flips.Insert)
	return f, nil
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
