package figure

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"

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
// Networks of one Graph put its nodes in the same places.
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
		n.Labels, n.Colours = n.Graph.Labels(), cmp.Or(n.Colours, "true class")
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
	return []panel{p}
}

// drawing is a Network as a plot.Plotter.
type drawing struct {
	Network
	links  bool
	radius vg.Length
	at     []vg.Point // from the lower left corner
	names  []tag
}

// place puts the nodes and their names in an area.
func (d *drawing) place(area vg.Point, k *key) {
	const margin = 20
	d.radius = min(8.6, max(3, min(area.X, area.Y)/vg.Length(6*math.Sqrt(float64(d.Graph.NumNodes())))))
	for _, at := range layOut(d.Graph) {
		x, y := vg.Length(at.X)*(area.X-2*margin), vg.Length(at.Y)*(area.Y-2*margin)
		d.at = append(d.at, vg.Point{X: margin + x, Y: margin + y})
	}
	d.names = d.tags(area, k)
}

func (d *drawing) Plot(c draw.Canvas, _ *plot.Plot) {
	place := func(v int) vg.Point { return c.Min.Add(d.at[v]) }
	stroke := func(style draw.LineStyle, links []graphs.Link) {
		for _, l := range links {
			c.StrokeLines(style, []vg.Point{place(l.U), place(l.V)})
		}
	}
	if d.links {
		deleted := map[graphs.Link]bool{}
		for _, l := range d.Flips.Delete {
			deleted[d.Graph.Link(l.U, l.V)] = true
		}
		stroke(linkStyle, slices.DeleteFunc(slices.Collect(d.Graph.Links()), func(l graphs.Link) bool { return deleted[l] }))
	}
	stroke(deletedStyle, d.Flips.Delete)
	stroke(insertedStyle, d.Flips.Insert)
	for _, e := range slices.Backward(d.Arrows) {
		drawArrow(c, arrowStyle(e.Weight), place(int(e.Source)), place(int(e.Target)), d.radius+2)
	}
	for _, v := range d.Ringed {
		c.DrawGlyph(ring(d.radius+1.8), place(v))
	}
	for v := range d.at {
		c.DrawGlyph(dot(d.Labels[v], d.radius), place(v))
	}
	for v, name := range d.names {
		name.draw(c, dot(d.Labels[v], d.radius).Color)
	}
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
