package figure

import (
	"cmp"
	"fmt"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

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
		panels[i].placeText = func(area vg.Point) { fitCategories(&p.X, area.X, k) }
	}
	return panels, err
}

// fitCategories wraps the names under the bars to the width that each has.
func fitCategories(axis *plot.Axis, width vg.Length, k *key) {
	const mostLetters, wholeWord = 40, 0.7 * vg.Inch
	ticks := axis.Tick.Marker.(plot.ConstantTicks)
	each := max(width/vg.Length(len(ticks)), wholeWord)
	for i, tick := range ticks {
		ticks[i].Label = wrapped(k.brief(tick.Label, mostLetters), axis.Tick.Label, each)
	}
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
		whisker := plotter.XYs{{X: middle, Y: y.Mean - y.SD}, {X: middle, Y: y.Mean + y.SD}}
		p.Add(&plotter.Line{XYs: whisker, Color: ink, Width: 0.7})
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
	return left + width/2, addRectangle(p.Plot, plotter.XY{X: left, Y: bottom}, plotter.XY{X: left + width, Y: top}, i)
}

// addRectangle fills the space between two corners with the i-th colour.
func addRectangle(p *plot.Plot, from, to plotter.XY, i int) error {
	rectangle, err := plotter.NewPolygon(plotter.XYs{from, {X: to.X, Y: from.Y}, to, {X: from.X, Y: to.Y}})
	if err != nil {
		return err
	}
	rectangle.Color, rectangle.Width = colour(i), 0
	p.Add(rectangle)
	return nil
}
