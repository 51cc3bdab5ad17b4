package figure

import (
	"cmp"
	"fmt"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gnnprobe/gnnprobe/kernelext/tidy"
)

// Bars draws the mean of column Y for each value of column X, from zero, with
// whiskers of one standard deviation. Its fields are as in Lines.
type Bars struct {
	Data                  *tidy.Table
	X, Y, By              string
	Panels                tidy.By
	Title, XLabel, YLabel string
}

func (b Bars) panels(k *key) ([]panel, error) {
	panels, err := facet(b.Data, b.Panels, b.By, b.Title, b.X, b.Y, b.addSeries)
	shareAxes(panels, true)
	for i, p := range panels {
		p.X.Label.Text, p.Y.Label.Text = cmp.Or(b.XLabel, p.X.Label.Text), cmp.Or(b.YLabel, p.Y.Label.Text)
		panels[i].placeText = func(area vg.Point) {
			ticks := p.X.Tick.Marker.(plot.ConstantTicks)
			for t, tick := range ticks {
				ticks[t].Label = wrapped(k.brief(tick.Label, 40), p.X.Tick.Label, max(area.X/vg.Length(len(ticks)), vg.Inch*0.7))
			}
		}
	}
	return panels, err
}

func (b Bars) addSeries(p *panel, s series) error {
	var ticks plot.ConstantTicks
	for place, category := range b.Data.GroupBy(b.X) {
		ticks = append(ticks, plot.Tick{Value: float64(place), Label: strings.TrimSuffix(tidy.Format(category.Key[0]), ".0")})
		y := s.rows.Where(b.X, category.Key[0]).Spread(b.Y)
		if y.N == 0 {
			continue
		}
		middle, err := addBar(p, s.index, s.count, float64(place), 0, y.Mean)
		if err != nil {
			return fmt.Errorf("figure: %s: %w", b.Y, err)
		}
		p.Add(&plotter.Line{XYs: plotter.XYs{{X: middle, Y: y.Mean - y.SD}, {X: middle, Y: y.Mean + y.SD}}, LineStyle: draw.LineStyle{Color: ink, Width: 0.7}})
	}
	p.X.Tick.Marker, p.X.Min, p.X.Max = ticks, -0.5, float64(len(ticks))-0.5
	p.legend = append(p.legend, legendEntry{name: s.name, patch: colour(s.index)})
	return nil
}

// addBar draws the i-th of count bars that stand around x. Its width is in the
// axis's units, unlike plotter.BarChart's, so it fits any panel.
func addBar(p *panel, i, count int, x, bottom, top float64) (middle float64, _ error) {
	const groupWidth = 0.8
	width := groupWidth / float64(count)
	left := x - groupWidth/2 + float64(i)*width
	bar, err := plotter.NewPolygon(plotter.XYs{{X: left, Y: bottom}, {X: left + width, Y: bottom}, {X: left + width, Y: top}, {X: left, Y: top}})
	if err != nil {
		return 0, err
	}
	bar.Color, bar.Width = colour(i), 0
	p.Add(bar)
	return left + width/2, nil
}
