package figure

import (
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// classShapes change each time round the palette, since paler colours alone are hard to tell apart.
var classShapes = []draw.GlyphDrawer{
	draw.CircleGlyph{},
	polygon{corners: 4, turn: math.Pi / 4},
	polygon{corners: 3, turn: math.Pi / 2},
	polygon{corners: 4},
	polygon{corners: 3, turn: -math.Pi / 2},
}

// dot is the mark of a class.
func dot(class int, radius vg.Length) draw.GlyphStyle {
	lap := class / len(palette)
	paler := lap / len(classShapes) * len(palette)
	return draw.GlyphStyle{Color: colour(class%len(palette) + paler), Radius: radius, Shape: classShapes[lap%len(classShapes)]}
}

func isRound(class int) bool { return dot(class, 0).Shape == draw.CircleGlyph{} }

// polygon is a regular one, whose first corner is at the angle turn.
type polygon struct {
	corners int
	turn    float64
}

func (p polygon) DrawGlyph(c *draw.Canvas, style draw.GlyphStyle, at vg.Point) {
	var corners []vg.Point
	for i := range p.corners {
		y, x := math.Sincos(p.turn + 2*math.Pi*float64(i)/float64(p.corners))
		corners = append(corners, at.Add(vg.Point{X: vg.Length(x), Y: vg.Length(y)}.Scale(1.15*style.Radius)))
	}
	c.FillPolygon(style.Color, corners)
}

// classLegend names the classes that occur in labels, after a heading that says what they are.
func classLegend(heading string, labels []int, names []string) (entries []legendEntry) {
	const first = math.MinInt32
	occurs := map[int]bool{}
	for _, class := range labels {
		occurs[class] = true
	}
	for class, name := range names {
		if occurs[class] {
			entries = append(entries, legendEntry{name: legendName(name), marker: dot(class, 4), order: first + 1 + class})
		}
	}
	if len(entries) > 0 && heading != "" {
		entries = append(entries, legendEntry{name: heading + ":", order: first})
	}
	if occurs[-1] {
		entries = append(entries, legendEntry{name: noLabel, marker: dot(-1, 4), order: -1})
	}
	return entries
}

const (
	noLabel   = "no label"
	trueClass = "true class"
)

func legendName(class string) string {
	if len(class) <= 2 { // a number or a letter would not explain itself
		return "class " + class
	}
	return class
}
