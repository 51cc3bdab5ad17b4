package figure

import (
	"image/color"
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// palette is Okabe and Ito's, which readers with any common colour blindness can tell apart.
var palette = []color.NRGBA{
	{0x00, 0x72, 0xb2, 255}, {0xe6, 0x9f, 0x00, 255}, {0x00, 0x9e, 0x73, 255}, {0xd5, 0x5e, 0x00, 255},
	{0xcc, 0x79, 0xa7, 255}, {0x56, 0xb4, 0xe9, 255}, {0xf0, 0xe4, 0x42, 255}, {0x55, 0x55, 0x55, 255},
}

var (
	white = color.NRGBA{255, 255, 255, 255}
	ink   = color.NRGBA{0x22, 0x22, 0x22, 255}
	grey  = color.NRGBA{0xaa, 0xaa, 0xaa, 255}
	faint = color.NRGBA{0xe8, 0xe8, 0xe8, 255}
)

// colour returns the i-th colour, lighter each time round the palette.
// Unlabelled nodes, at -1, are a pale grey.
func colour(i int) color.NRGBA {
	if i < 0 {
		return faint
	}
	c := palette[i%len(palette)]
	for range i / len(palette) {
		c.R, c.G, c.B = c.R/2+110, c.G/2+110, c.B/2+110
	}
	return c
}

func translucent(c color.NRGBA, alpha uint8) color.NRGBA {
	c.A = alpha
	return c
}

func boxAround(centre vg.Point, halfWidth, halfHeight vg.Length) vg.Rectangle {
	half := vg.Point{X: halfWidth, Y: halfHeight}
	return vg.Rectangle{Min: centre.Sub(half), Max: centre.Add(half)}
}

func fillBox(c draw.Canvas, fill color.Color, box vg.Rectangle) {
	c.SetColor(fill)
	c.Fill(box.Path())
}

// marker varies the shape with the colour, for print in black and white.
func marker(i int) draw.GlyphStyle {
	shapes := []draw.GlyphDrawer{draw.CircleGlyph{}, draw.BoxGlyph{}, draw.PyramidGlyph{}, draw.RingGlyph{}, draw.CrossGlyph{}}
	return draw.GlyphStyle{Color: colour(i), Radius: 2.2, Shape: shapes[i%len(shapes)]}
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

func label(size vg.Length) text.Style {
	return text.Style{Color: ink, Font: sans(size), YAlign: text.YCenter, Handler: plot.DefaultTextHandler}
}

// NewPlot returns an empty gonum plot in the theme, for a chart of your own.
func NewPlot(title, x, y string) *plot.Plot {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = title, x, y
	p.Title.TextStyle.Font, p.Title.Padding, p.Legend.TextStyle.Font = sans(10), 4, sans(8.5)
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Tick.Label.Font, axis.Label.Padding = sans(9), sans(8), 2
		axis.Color, axis.Tick.Color, axis.Tick.Length, axis.Padding = grey, grey, 3, 3
		axis.Tick.Marker = plot.TickerFunc(roundTicks)
	}
	p.Add(&plotter.Grid{Horizontal: draw.LineStyle{Color: faint, Width: 0.5}})
	return p
}

// emptyPanel stands in for a chart of nothing, and says why.
func emptyPanel(title, why string) []panel {
	p := NewPlot(strings.TrimSpace(title+"\n("+why+")"), "", "")
	p.HideAxes()
	return []panel{{Plot: p}}
}

// roundTicks marks multiples of 1, 2 or 5 times a power of ten. gonum's own
// marker gives three labels, often at awkward numbers.
func roundTicks(low, high float64) (ticks []plot.Tick) {
	const most = 7
	step := math.Pow(10, math.Floor(math.Log10((high-low)/most)))
	for _, factor := range []float64{2, 2.5, 2} {
		if (high-low)/step > most {
			step *= factor
		}
	}
	for i := range most + 1 {
		if at := (math.Ceil(low/step) + float64(i)) * step; at <= high {
			ticks = append(ticks, plot.Tick{Value: at, Label: strconv.FormatFloat(at+0, 'g', 6, 64)})
		}
	}
	return ticks
}
