package figure

import (
	"fmt"
	"math"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gnnprobe/gnnprobe/pkg/embedding"
)

// Scatter draws the first two columns of some points, coloured by class.
type Scatter struct {
	Points embedding.Points
	// Labels has each point's class, and Classes their names. Both may be nil.
	Labels  []int
	Classes []string
	// Colours says in the legend what Labels are, such as "true class".
	Colours               string
	Title, XLabel, YLabel string
}

func (s Scatter) panels(*key) ([]panel, error) {
	n := s.Points.Len()
	if s.Points.Width < 2 || n == 0 || s.Labels != nil && len(s.Labels) != n {
		return nil, fmt.Errorf("figure: cannot scatter %d points of width %d with %d labels", n, s.Points.Width, len(s.Labels))
	}
	if s.Labels == nil {
		s.Labels = make([]int, n)
	}
	at := make(plotter.XYs, n)
	for i := range at {
		at[i] = plotter.XY{X: float64(s.Points.Row(i)[0]), Y: float64(s.Points.Row(i)[1])}
	}
	dots, err := plotter.NewScatter(at)
	if err != nil {
		return nil, fmt.Errorf("figure: %w", err)
	}
	dots.Radius = vg.Length(min(3, max(0.55, 55/math.Sqrt(float64(n)))))
	dots.GlyphStyleFunc = func(i int) draw.GlyphStyle { return dot(s.Labels[i], dots.Radius) }
	p := panel{Plot: NewPlot(s.Title, s.XLabel, s.YLabel), side: squareSide}
	p.legend = classLegend(s.Colours, s.Labels, s.Classes)
	p.Add(dots)
	return []panel{p}, nil
}
