package figure

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// MaxNetworkNodes is the most nodes that a Network draws.
const MaxNetworkNodes = 200

// Network draws a small graph, with its nodes named and coloured by class.
// Networks of one Graph put its nodes in the same places.
type Network struct {
	Graph *graphs.Graph
	// Labels, if set, colours the nodes in place of the graph's own.
	Labels []int
	// Ringed nodes are marked, and Ring says in the legend what that means.
	Ringed []int
	Ring   string
	// Arrows are drawn over the links, thicker for more weight.
	Arrows []explain.Edge
	// Flips are drawn as inserted and deleted links.
	Flips graphs.Flips
	Title string
}

func (n Network) panels() ([]panel, error) {
	if n.Graph == nil || n.Graph.NumNodes() > MaxNetworkNodes {
		return nil, fmt.Errorf("figure: a Network needs a graph of %d nodes at most; for one node of a larger graph, use Explanation", MaxNetworkNodes)
	}
	return n.panel(true), nil
}

var (
	linkStyle     = draw.LineStyle{Color: grey, Width: 0.8}
	insertedStyle = draw.LineStyle{Color: palette[3], Width: 1.6}
	deletedStyle  = draw.LineStyle{Color: palette[4], Width: 1.4, Dashes: []vg.Length{1.5, 2}}
)

func arrowStyle(weight float32) draw.LineStyle {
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

func (n Network) panel(links bool) []panel {
	if n.Labels == nil {
		n.Labels = n.Graph.Labels()
	}
	p := panel{Plot: plot.New(), legend: classLegend(n.Labels, n.Graph.Classes()), square: true}
	p.Title = NewPlot(n.Title, "", "").Title
	p.HideAxes()
	p.Add(drawing{n, links, layOut(n.Graph)})
	name := func(shown bool, entries ...legendEntry) {
		if shown {
			p.legend = append(p.legend, entries...)
		}
	}
	name(len(n.Ringed) > 0, legendEntry{name: n.Ring, marker: ring(4.5)})
	name(len(n.Arrows) > 0, legendEntry{name: "weight 0.1", line: arrowStyle(0.1)}, legendEntry{name: "weight 0.9", line: arrowStyle(0.9)})
	name(len(n.Flips.Insert) > 0, legendEntry{name: "inserted", line: insertedStyle})
	name(len(n.Flips.Delete) > 0, legendEntry{name: "deleted", line: deletedStyle})
	return []panel{p}
}

// drawing is a Network as a plot.Plotter.
type drawing struct {
	Network
	links bool
	at    []r2.Vec // within the unit square
}

func (d drawing) Plot(c draw.Canvas, _ *plot.Plot) {
	const margin = 18
	size := c.Size()
	radius := min(8.6, max(3, min(size.X, size.Y)/vg.Length(7.5*math.Sqrt(float64(len(d.at))))))
	place := func(v int) vg.Point {
		return vg.Point{X: c.Min.X + margin + vg.Length(d.at[v].X)*(size.X-2*margin), Y: c.Min.Y + margin + vg.Length(d.at[v].Y)*(size.Y-1.5*margin)}
	}
	stroke := func(style draw.LineStyle, links []graphs.Link) {
		for _, l := range links {
			c.StrokeLines(style, []vg.Point{place(l.U), place(l.V)})
		}
	}
	if d.links {
		stroke(linkStyle, slices.DeleteFunc(slices.Collect(d.Graph.Links()), func(l graphs.Link) bool { return slices.Contains(d.Flips.Delete, l) }))
	}
	stroke(deletedStyle, d.Flips.Delete)
	stroke(insertedStyle, d.Flips.Insert)
	for _, e := range slices.Backward(d.Arrows) {
		drawArrow(c, arrowStyle(e.Weight), place(int(e.Source)), place(int(e.Target)), radius+2)
	}
	for _, v := range d.Ringed {
		c.DrawGlyph(ring(radius+1.8), place(v))
	}
	for v := range d.at {
		c.DrawGlyph(dot(d.Labels[v], radius), place(v))
		drawName(c, d.Graph.ID(v), place(v), radius, colour(d.Labels[v]))
	}
}

// drawName writes a name inside its node if it fits, and else below.
func drawName(c draw.Canvas, name string, at vg.Point, radius vg.Length, fill color.NRGBA) {
	style := label(6.5)
	style.XAlign, style.YAlign = text.XCenter, -0.42
	if width := style.Width(name); width > 1.7*radius {
		at.Y -= radius + 6.5
		x, y := width/2+0.5, vg.Length(3)
		c.FillPolygon(translucent(white, 215), []vg.Point{at.Add(vg.Point{X: -x, Y: -y}), at.Add(vg.Point{X: x, Y: -y}), at.Add(vg.Point{X: x, Y: y}), at.Add(vg.Point{X: -x, Y: y})})
	} else if color.GrayModel.Convert(fill).(color.Gray).Y < 130 {
		style.Color = white
	}
	c.FillText(style, at, name)
}

// drawArrow keeps to its right, so that a link's two directions both show.
func drawArrow(c draw.Canvas, style draw.LineStyle, from, to vg.Point, gap vg.Length) {
	along := to.Sub(from)
	along = along.Scale(1 / max(vg.Length(math.Hypot(float64(along.X), float64(along.Y))), 1e-6))
	right, head := vg.Point{X: along.Y, Y: -along.X}, 3+1.6*style.Width
	from, tip := from.Add(along.Scale(gap)).Add(right.Scale(1.8)), to.Sub(along.Scale(gap)).Add(right.Scale(1.8))
	base := tip.Sub(along.Scale(head))
	c.StrokeLines(style, []vg.Point{from, base})
	c.FillPolygon(style.Color, []vg.Point{tip, base.Add(right.Scale(0.4 * head)), base.Sub(right.Scale(0.4 * head))})
}
