package figure

import (
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

func unit(p vg.Point) vg.Point {
	return p.Scale(1 / max(vg.Length(math.Hypot(float64(p.X), float64(p.Y))), 1e-6))
}

func rightOf(direction vg.Point) vg.Point { return vg.Point{X: direction.Y, Y: -direction.X} }

// curve returns points along the cubic Bézier curve with those control points.
func curve(a, b, c, d vg.Point) (points []vg.Point) {
	const steps = 24
	for i := range steps + 1 {
		t := vg.Length(i) / steps
		s := 1 - t
		points = append(points, a.Scale(s*s*s).Add(b.Scale(3*s*s*t)).Add(c.Scale(3*s*t*t)).Add(d.Scale(t*t*t)))
	}
	return points
}

// pathBetween leads from one node to another, and stops a gap short of each. It
// keeps to its right, so that a link's two directions both show. Each repeat bends further.
func pathBetween(from, to vg.Point, gap vg.Length, repeat int) []vg.Point {
	along := unit(to.Sub(from))
	side := rightOf(along)
	from, to = from.Add(along.Scale(gap)).Add(side.Scale(1.8)), to.Sub(along.Scale(gap)).Add(side.Scale(1.8))
	if repeat == 0 {
		return []vg.Point{from, to}
	}
	third, bend := to.Sub(from).Scale(1.0/3), side.Scale(9*vg.Length(math.Sqrt(float64(repeat))))
	return curve(from.Add(side.Scale(2)), from.Add(third).Add(bend), to.Sub(third).Add(bend), to.Add(side.Scale(2)))
}

// loopAt leaves a node in a direction, and comes back. Each repeat reaches further.
func loopAt(node, outward vg.Point, gap vg.Length, repeat int) []vg.Point {
	side, reach := rightOf(outward), gap+12+6*vg.Length(math.Sqrt(float64(repeat)))
	at := func(distance, aside vg.Length) vg.Point {
		return node.Add(unit(outward.Add(side.Scale(aside))).Scale(distance))
	}
	return curve(at(gap, -0.5), at(1.2*reach, -0.6), at(1.2*reach, 0.6), at(gap, 0.5))
}

// drawArrow strokes a path, and ends it in a head.
func drawArrow(c draw.Canvas, style draw.LineStyle, path []vg.Point) {
	tip, head := path[len(path)-1], 3+1.6*style.Width
	// The line stops at the head's base, or its width would blunt the tip.
	path = path[:len(path)-1]
	for len(path) > 1 && math.Hypot(float64(tip.X-path[len(path)-1].X), float64(tip.Y-path[len(path)-1].Y)) < float64(head) {
		path = path[:len(path)-1]
	}
	along := unit(tip.Sub(path[len(path)-1]))
	base, wing := tip.Sub(along.Scale(head)), rightOf(along).Scale(0.4*head)
	c.StrokeLines(style, append(path, base))
	c.FillPolygon(style.Color, []vg.Point{tip, base.Add(wing), base.Sub(wing)})
}
