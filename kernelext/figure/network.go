package figure

import (
	"cmp"
	"fmt"
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// MaxNetworkNodes is the most nodes that a Network draws.
const MaxNetworkNodes = 200

// crowd is the number of nodes above which a drawing is made larger.
const crowd = 24

// Network draws a small graph, with its nodes named and coloured by class.
// Networks of one Graph put its nodes in the same places. The links of a directed
// graph are arrows, and one with repeats is marked with their number, as ×2.
type Network struct {
	Graph *graphs.Graph
	// Labels, if set, colours the nodes in place of the graph's own.
	Labels []int
	// Colours says in the legend what the colours are, such as "predicted class".
	// Without Labels, the default is "true class".
	Colours string
	// Ringed nodes are marked, and Ring says in the legend what that means.
	Ringed []int
	Ring   string
	// Arrows are drawn over the links, thicker for more weight.
	Arrows []explain.Edge
	// Flips are drawn as inserted and deleted links.
	Flips graphs.Flips
	Title string

	strokes []stroke // of an Explanation
}

func (n Network) panels(k *key) ([]panel, error) {
	if n.Graph == nil || n.Graph.NumNodes() > MaxNetworkNodes {
		return nil, fmt.Errorf("figure: a Network needs a graph of %d nodes at most; "+
			"for one node of a larger graph, use Explanation", MaxNetworkNodes)
	}
	return n.panel(k, true), nil
}

var (
	linkStyle     = draw.LineStyle{Color: grey, Width: 0.8}
	insertedStyle = draw.LineStyle{Color: palette[3], Width: 1.6}
	deletedStyle  = draw.LineStyle{Color: palette[4], Width: 1.4, Dashes: []vg.Length{1.5, 2}}
)

func arrowStyle(weight float32) draw.LineStyle {
	weight = min(max(weight, 0), 1)
	shade := uint8(200 - 170*weight)
	return draw.LineStyle{Color: color.NRGBA{shade, shade, shade, 255}, Width: 0.4 + 1.3*vg.Length(weight)}
}

func ring(radius vg.Length) draw.GlyphStyle {
	return draw.GlyphStyle{Color: ink, Radius: radius, Shape: thickRing{}}
}

type thickRing struct{}

func (thickRing) DrawGlyph(c *draw.Canvas, style draw.GlyphStyle, at vg.Point) {
	var circle vg.Path
	circle.Move(vg.Point{X: at.X + style.Radius, Y: at.Y})
	circle.Arc(at, style.Radius, 0, 2*math.Pi)
	c.SetLineStyle(draw.LineStyle{Color: style.Color, Width: 1.3})
	c.Stroke(circle)
}

func (n Network) panel(k *key, links bool) []panel {
	if n.Labels == nil {
		n.Labels, n.Colours = n.Graph.Labels(), cmp.Or(n.Colours, trueClass)
	}
	p := panel{Plot: plot.New(), legend: classLegend(n.Colours, n.Labels, n.Graph.Classes()), side: squareSide}
	if n.Graph.NumNodes() > crowd {
		p.side *= 1.4
	}
	p.Title = NewPlot(n.Title, "", "").Title
	p.HideAxes()
	d := &drawing{Network: n, links: links}
	p.Add(d)
	p.placeText = func(area vg.Point) { d.place(area, k) }
	name := func(shown bool, entry legendEntry) {
		if shown {
			p.legend = append(p.legend, entry)
		}
	}
	name(len(n.Ringed) > 0, legendEntry{name: n.Ring, marker: ring(4.5)})
	name(len(n.Arrows) > 0, legendEntry{name: "weight 0.1", line: arrowStyle(0.1)})
	name(len(n.Arrows) > 0, legendEntry{name: "weight 0.9", line: arrowStyle(0.9)})
	name(len(n.Flips.Insert) > 0, legendEntry{name: "inserted", line: insertedStyle})
	name(len(n.Flips.Delete) > 0, legendEntry{name: "deleted", line: deletedStyle})
	p.legend = append(p.legend, legendOf(n.strokes)...)
	return []panel{p}
}
