package figure

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gnnprobe/gnnprobe/kernelext/tidy"
)

// Lines draws the mean of column Y against column X, in a band of one standard
// deviation over the rows that share an X.
type Lines struct {
	Data *tidy.Table
	X, Y string
	// By, if set, is the column that gives each line its colour.
	By string
	// Panels lists columns whose every combination gets a panel.
	Panels tidy.By
	// Level, if set, is a column whose mean is drawn as a dashed level line for
	// each colour: a baseline, or a figure to compare with.
	Level string
	// LogX makes the X axis logarithmic, for values above 0.
	LogX bool
	// The labels default to the columns' names and units.
	Title, XLabel, YLabel string
}

func (l Lines) panels(*key) ([]panel, error) {
	panels, err := facet(l.Data, l.Panels, l.By, l.Title, l.X, l.Y, l.addSeries)
	shareAxes(panels, false)
	for _, p := range panels {
		p.X.Label.Text, p.Y.Label.Text = cmp.Or(l.XLabel, p.X.Label.Text), cmp.Or(l.YLabel, p.Y.Label.Text)
		if l.LogX {
			p.X.Scale, p.X.Tick.Marker = plot.LogScale{}, plot.LogTicks{Prec: -1}
		}
	}
	return panels, err
}

func (l Lines) addSeries(p *panel, s series) error {
	var mean, upper, lower plotter.XYs
	groups := s.rows.GroupBy(l.X)
	slices.SortFunc(groups, func(a, b tidy.Group) int { return cmp.Compare(a.Mean(l.X), b.Mean(l.X)) })
	for _, g := range groups {
		if x, y := g.Mean(l.X), g.Spread(l.Y); y.N > 0 {
			mean = append(mean, plotter.XY{X: x, Y: y.Mean})
			upper = append(upper, plotter.XY{X: x, Y: y.Mean + y.SD})
			lower = append(lower, plotter.XY{X: x, Y: y.Mean - y.SD})
		}
	}
	if len(mean) == 0 {
		return nil
	}
	slices.Reverse(lower)
	band, err := plotter.NewPolygon(append(upper, lower...))
	if err != nil {
		return fmt.Errorf("figure: %s against %s: %w", l.Y, l.X, err)
	}
	band.Color, band.Width = translucent(colour(s.index), 50), 0
	line := &plotter.Line{XYs: mean, Color: colour(s.index), Width: 1.3}
	entry := legendEntry{name: s.name, line: line.LineStyle}
	if p.Add(band, line); len(mean) <= 30 {
		entry.marker = marker(s.index)
		p.Add(&plotter.Scatter{XYs: mean, GlyphStyle: entry.marker})
	}
	p.legend = append(p.legend, entry)

	if l.Level != "" && !math.IsNaN(s.rows.Mean(l.Level)) {
		y, dashed := s.rows.Mean(l.Level), draw.LineStyle{Color: colour(s.index), Width: 0.8, Dashes: []vg.Length{4, 2}}
		p.Add(&plotter.Line{XYs: plotter.XYs{{X: mean[0].X, Y: y}, {X: mean[len(mean)-1].X, Y: y}}, LineStyle: dashed})
		if dashed.Color = ink; s.index == s.count-1 {
			p.legend = append(p.legend, legendEntry{name: l.Level, line: dashed})
		}
	}
	return nil
}

// series is the rows of one colour in one panel.
type series struct {
	name         string
	index, count int // among all the panels' series
	rows         *tidy.Table
}

// facet makes a panel for each combination in columns, and adds to it each
// value of by. A value has the same colour in every panel.
func facet(data *tidy.Table, columns tidy.By, by, title, x, y string,
	add func(*panel, series) error) (panels []panel, _ error) {
	if data == nil || len(data.Rows()) == 0 {
		return nil, fmt.Errorf("figure: there are no rows to draw %s from", y)
	}
	colours := []tidy.Group{{Key: []any{nil}}}
	if by != "" {
		colours = data.GroupBy(by)
	}
	for _, group := range data.GroupBy(columns...) {
		var parts []string
		for _, part := range append([]any{title}, group.Key...) {
			if part != "" {
				parts = append(parts, tidy.Format(part))
			}
		}
		p := panel{Plot: NewPlot(strings.Join(parts, ", "), data.Label(x), data.Label(y))}
		for i, c := range colours {
			s := series{tidy.Format(c.Key[0]), i, len(colours), group.Table}
			if by != "" {
				s.rows = s.rows.Where(by, c.Key[0])
			}
			if err := add(&p, s); err != nil {
				return nil, err
			}
		}
		panels = append(panels, p)
	}
	return panels, nil
}
