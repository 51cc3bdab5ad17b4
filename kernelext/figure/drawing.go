package figure

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// drawing is a Network as a plot.Plotter.
type drawing struct {
	Network
	links   bool
	radius  vg.Length
	at      []vg.Point // from the lower left corner
	names   []tag
	weights []tag // on the strokes that have one
}

// place puts the nodes and their names in an area.
func (d *drawing) place(area vg.Point, k *key) {
	margin := vg.Length(20)
	if d.Graph.NumSelfLoops() > 0 {
		margin += 8
	}
	d.radius = min(8.6, max(3, min(area.X, area.Y)/vg.Length(6*math.Sqrt(float64(d.Graph.NumNodes())))))
	for _, at := range layOut(d.Graph) {
		x, y := vg.Length(at.X)*(area.X-2*margin), vg.Length(at.Y)*(area.Y-2*margin)
		d.at = append(d.at, vg.Point{X: margin + x, Y: margin + y})
	}
	t := d.tagger(area)
	d.weights = d.weightTags(t)
	d.names = d.tags(t, k)
}

// path returns the course of an edge, from the lower left corner.
func (d *drawing) path(source, target, repeat int) []vg.Point {
	gap := d.radius + 2
	if source == target {
		return loopAt(d.at[source], d.clearSide(source), gap, repeat)
	}
	return pathBetween(d.at[source], d.at[target], gap, repeat)
}

// clearSide returns the direction from v that is furthest from its links.
func (d *drawing) clearSide(v int) (best vg.Point) {
	const directions = 16
	least := vg.Length(math.Inf(1))
	for i := range directions {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / directions)
		side, nearness := vg.Point{X: vg.Length(sin), Y: vg.Length(cos)}, vg.Length(-1)
		for _, u := range slices.Concat(d.Graph.Neighbours(v), d.Graph.Out(v)) {
			if u != v {
				nearness = max(nearness, side.Dot(unit(d.at[u].Sub(d.at[v]))))
			}
		}
		if nearness < least {
			best, least = side, nearness
		}
	}
	return best
}

// loops returns each node that has a self-loop, as a link to itself.
func (d *drawing) loops() (loops []graphs.Link) {
	for v := range d.at {
		if d.Graph.Linked(v, v) {
			loops = append(loops, graphs.Link{U: v, V: v})
		}
	}
	return loops
}

// drawLinks draws each link once, with the number of its repeats beside it.
func (d *drawing) drawLinks(c draw.Canvas, style draw.LineStyle, links []graphs.Link) {
	for _, l := range links {
		path := moved(d.path(l.U, l.V, 0), c.Min)
		switch {
		case d.Graph.Directed():
			drawArrow(c, style, path)
		case l.U == l.V:
			c.StrokeLines(style, path)
		default:
			c.StrokeLines(style, moved([]vg.Point{d.at[l.U], d.at[l.V]}, c.Min))
		}
		copies := slices.MaxFunc(d.Graph.EdgesOf(l), func(a, b graphs.Edge) int { return a.Copy - b.Copy }).Copy + 1
		if copies > 1 {
			before, after := path[(len(path)-1)/2], path[(len(path)+1)/2]
			aside := rightOf(unit(after.Sub(before))).Scale(5)
			if l.U == l.V {
				aside = d.clearSide(l.U).Scale(5)
			}
			c.FillText(tagStyle(), before.Add(after).Scale(0.5).Add(aside), fmt.Sprint("×", copies))
		}
	}
}

// drawStrokes draws the first on top.
func (d *drawing) drawStrokes(c draw.Canvas) {
	for _, s := range slices.Backward(d.strokes) {
		if s.arrow {
			drawArrow(c, s.style(), moved(d.path(s.U, s.V, 0), c.Min))
		} else {
			c.StrokeLines(s.style(), moved([]vg.Point{d.at[s.U], d.at[s.V]}, c.Min))
		}
	}
}

func moved(path []vg.Point, by vg.Point) []vg.Point {
	for i := range path {
		path[i] = path[i].Add(by)
	}
	return path
}

func (d *drawing) Plot(c draw.Canvas, _ *plot.Plot) {
	place := func(v int) vg.Point { return c.Min.Add(d.at[v]) }
	if d.links {
		flipped := map[graphs.Link]bool{}
		for _, l := range slices.Concat(d.Flips.Delete, d.Flips.Insert) {
			flipped[d.Graph.Link(l.U, l.V)] = true
		}
		kept := slices.DeleteFunc(slices.Collect(d.Graph.Links()), func(l graphs.Link) bool { return flipped[l] })
		d.drawLinks(c, linkStyle, append(kept, d.loops()...))
	}
	d.drawStrokes(c)
	d.drawLinks(c, deletedStyle, d.Flips.Delete)
	d.drawLinks(c, insertedStyle, d.Flips.Insert)
	drawn := map[graphs.Link]int{}
	for _, e := range slices.Backward(d.Arrows) {
		l := graphs.Link{U: int(e.Source), V: int(e.Target)}
		drawArrow(c, arrowStyle(e.Weight), moved(d.path(l.U, l.V, drawn[l]), c.Min))
		drawn[l]++
	}
	for _, weight := range d.weights {
		weight.draw(c, white)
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
