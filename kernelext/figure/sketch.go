package figure

import (
	"fmt"
	"image/color"
	"math"

	"gonum.org/v1/plot/vg/draw"

	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Sketch is a picture of a graph, laid out for something other than gonum/plot to draw, such as a browser.
type Sketch struct {
	Title string `json:"title"`
	Dots  []Dot  `json:"dots"`
	// Lines has the most important first.
	Lines []Line `json:"lines,omitempty"`
	// Colours says in the legend what the dots' marks are, and Ring what a ring means.
	Colours string `json:"colours"`
	Ring    string `json:"ring"`
	// Pens is the legend of the lines.
	Pens []Pen `json:"pens,omitempty"`
}

// Dot is a node, and its place in the unit square, where Y grows upwards.
type Dot struct {
	ID     string  `json:"id"`
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Mark   Mark    `json:"mark"`
	Ringed bool    `json:"ringed,omitzero"`
}

// Mark is how a class's nodes are drawn: as circles if Corners is 0, and else as
// regular polygons whose first corner is at the angle Turn. Its colour is as in CSS.
type Mark struct {
	Name    string  `json:"name"`
	Colour  string  `json:"colour"`
	Corners int     `json:"corners,omitzero"`
	Turn    float64 `json:"turn,omitzero"`
}

// Line leads from one of the Dots to another. Its label is its weight, if it has one.
type Line struct {
	From  int    `json:"from"`
	To    int    `json:"to"`
	Arrow bool   `json:"arrow,omitzero"`
	Pen   Pen    `json:"pen"`
	Label string `json:"label,omitzero"`
}

// Pen is a line's style, in points. Only a legend's pens have names.
type Pen struct {
	Name   string    `json:"name,omitzero"`
	Colour string    `json:"colour"`
	Width  float64   `json:"width"`
	Dashes []float64 `json:"dashes,omitempty"`
}

// Sketch lays the picture out, with the explained node as the first dot. A mask of
// edges is taken by its links, as in explain.Mask.OfLinks.
func (e Explanation) Sketch() (Sketch, error) {
	signed := e.Mask.ByLink
	if e.Graph != nil {
		e.Mask = e.Mask.OfLinks(e.Graph)
	}
	n, err := e.network()
	if err != nil {
		return Sketch{}, err
	}
	g, s := n.Graph, Sketch{Title: e.title(func(name string) string { return name }), Colours: trueClass, Ring: n.Ring}
	for v, at := range layOut(g) {
		s.Dots = append(s.Dots, Dot{ID: g.ID(v), X: rounded(at.X), Y: rounded(at.Y), Mark: markOf(g, g.Labels()[v]), Ringed: v == 0})
	}
	for _, line := range n.strokes {
		s.Lines = append(s.Lines, Line{From: line.U, To: line.V, Arrow: line.arrow, Pen: penOf("", line.style()), Label: line.label})
	}
	for _, entry := range legendOf(n.strokes) {
		if !signed && entry.name == roles[supports].name {
			entry.name = "a link of the mask"
		}
		s.Pens = append(s.Pens, penOf(entry.name, entry.line))
	}
	return s, nil
}

// rounded keeps a page of thousands of sketches small.
func rounded(x float64) float64 { return math.Round(100*x) / 100 }

func markOf(g *graphs.Graph, class int) Mark {
	style := dot(class, 0)
	shape, _ := style.Shape.(polygon)
	mark := Mark{Name: noLabel, Colour: css(style.Color), Corners: shape.corners, Turn: rounded(shape.turn)}
	if class != graphs.Unlabelled {
		mark.Name = legendName(g.ClassName(class))
	}
	return mark
}

func penOf(name string, style draw.LineStyle) Pen {
	pen := Pen{Name: name, Colour: css(style.Color), Width: rounded(float64(style.Width))}
	for _, length := range style.Dashes {
		pen.Dashes = append(pen.Dashes, float64(length))
	}
	return pen
}

func css(c color.Color) string {
	r, g, b, _ := c.RGBA()
	return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
}
