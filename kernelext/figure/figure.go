// Package figure draws charts with gonum/plot, in one colour-blind-safe theme,
// and saves them as SVG, PNG or PDF.
package figure

import (
	"bytes"
	"errors"
	"io"
	"math"
	"path/filepath"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"github.com/gnnprobe/gnnprobe/internal/atomicfile"
	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// Chart is one or more panels of a Figure.
type Chart interface {
	// panels adds to the key the names that the panels give by number.
	panels(*key) ([]panel, error)
}

// squareSide is the height of a square panel that is not crowded.
const squareSide = 3.4 * vg.Inch

type panel struct {
	*plot.Plot
	legend []legendEntry
	// side, if set, is the height that a roughly square panel would like.
	side vg.Length
	// placeText, if set, is told the size of the area for data before the panel is drawn.
	placeText func(area vg.Point)
}

// Plot is a gonum plot of your own, as a Chart.
type Plot struct{ *plot.Plot }

func (p Plot) panels(*key) ([]panel, error) {
	if p.Plot == nil {
		return nil, errors.New("figure: the plot is nil")
	}
	own := *p.Plot // whose title is wrapped to fit
	return []panel{{Plot: &own}}, nil
}

// Figure is charts in a grid. Their legends are joined below it, so that none
// covers data.
type Figure struct {
	Charts []Chart
	// Columns defaults to 3 at most, and to 2 for four panels.
	Columns int
}

// Save writes the figure in the format of path's extension.
func (f Figure) Save(path string) error {
	return atomicfile.Write(path, func(w io.Writer) error { return f.Encode(w, strings.TrimPrefix(filepath.Ext(path), ".")) })
}

// Encode writes the figure as "png", "svg" or "pdf". A name that it has no room
// or no letters for is written as a number, such as #1, which a footnote resolves.
func (f Figure) Encode(w io.Writer, format string) (err error) {
	defer device.Recover(&err) // gonum/plot and tidy panic on bad input
	s, err := f.arrange()
	if err != nil {
		return err
	}
	format = strings.ToLower(format)
	if format == "svg" { // whose viewer has fonts of its own
		return s.encode(w, format, s.key.String())
	}
	return s.encode(w, format, escaped(s.key.String()))
}

// Picture returns the figure as a PNG, and its footnote apart, for a page that
// can write any script. The footnote is empty if every name is in the picture.
func (f Figure) Picture() (png []byte, footnote string, err error) {
	defer device.Recover(&err)
	s, err := f.arrange()
	if err != nil {
		return nil, "", err
	}
	var picture bytes.Buffer
	err = s.encode(&picture, "png", "")
	return picture.Bytes(), s.key.String(), err
}

// shareAxes gives the panels the same ranges, with a margin above and below.
func shareAxes(panels []panel, fromZero bool) {
	x, y := [2]float64{math.Inf(1), math.Inf(-1)}, [2]float64{math.Inf(1), math.Inf(-1)}
	for _, p := range panels {
		x, y = [2]float64{min(x[0], p.X.Min), max(x[1], p.X.Max)}, [2]float64{min(y[0], p.Y.Min), max(y[1], p.Y.Max)}
	}
	if x[0] > x[1] { // no panel has data
		return
	}
	margin := 0.05 * (y[1] - y[0])
	for _, p := range panels {
		if p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = x[0], x[1], y[0]-margin, y[1]+margin; fromZero {
			p.Y.Min = min(y[0], 0)
		}
	}
}
