package figure

import (
	"cmp"
	"image/color"
	"slices"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// tag is what is written at a node of a drawing: its id, or else its number in the key.
type tag struct {
	text      string
	box       vg.Rectangle
	inside    bool
	overlap   vg.Length // the area that it shares with nodes and tags
	crossings int       // how much of the links it covers
}

const tagHalfHeight vg.Length = 3.5

func tagStyle() text.Style {
	style := label(6.5)
	style.XAlign, style.YAlign = text.XCenter, -0.42
	return style
}

// tagger places tags, so that they cover neither the nodes nor each other, and few links.
type tagger struct {
	area   vg.Rectangle
	radius vg.Length      // of a node
	taken  []vg.Rectangle // by the nodes, and the tags so far
	lines  []vg.Point     // along the links
}

func (d *drawing) tagger(area vg.Point) *tagger {
	const clearance, pointsPerLink = 2, 16
	t := &tagger{area: vg.Rectangle{Max: area}, radius: d.radius}
	for _, at := range d.at {
		t.taken = append(t.taken, boxAround(at, d.radius+clearance, d.radius+clearance))
	}
	for _, l := range append(slices.Collect(d.Graph.Links()), d.Flips.Insert...) {
		step := d.at[l.V].Sub(d.at[l.U]).Scale(1.0 / pointsPerLink)
		for i := range pointsPerLink {
			t.lines = append(t.lines, d.at[l.U].Add(step.Scale(vg.Length(i))))
		}
	}
	for _, l := range d.loops() {
		t.lines = append(t.lines, d.path(l.U, l.V, 0)...)
	}
	return t
}

// tags returns each node's tag. Earlier nodes have the first choice of place.
func (d *drawing) tags(t *tagger, k *key) (tags []tag) {
	const numberLetters = 5 // a number would save no room on an id this short
	for v, at := range d.at {
		id, round := d.Graph.ID(v), isRound(d.Labels[v])
		best := t.bestPlace(id, at, round)
		inTheWay := best.overlap > 0 || best.crossings > 0 && len(d.at) > crowd || best.box.Size().X > t.area.Max.X/2
		if !writable(id) || inTheWay && len(id) > numberLetters {
			best = t.bestPlace(k.number(id), at, round)
		}
		tags, t.taken = append(tags, best), append(t.taken, best.box)
	}
	return tags
}

// weightTags writes each stroke's weight on it, as near to its middle as there is room.
func (d *drawing) weightTags(t *tagger) (tags []tag) {
	for _, s := range d.strokes {
		if s.label == "" {
			continue
		}
		var places []tag
		course, halfWidth := d.at[s.V].Sub(d.at[s.U]), tagStyle().Width(s.label)/2+0.5
		var aside vg.Point
		if slices.ContainsFunc(d.strokes, func(other stroke) bool { return other.U == s.V && other.V == s.U }) {
			right := rightOf(unit(course)) // where an arrow runs, so that each direction has its own weight
			aside = vg.Point{X: right.X * (halfWidth + 5), Y: right.Y * (tagHalfHeight + 7)}
		}
		for _, along := range []vg.Length{0.5, 0.38, 0.62, 0.28, 0.72} {
			box := boxAround(d.at[s.U].Add(course.Scale(along)).Add(aside), halfWidth, tagHalfHeight)
			places = append(places, tag{text: s.label, box: box, overlap: t.overlap(box)})
		}
		best := slices.MinFunc(places, func(a, b tag) int { return cmp.Compare(a.overlap, b.overlap) })
		tags, t.taken = append(tags, best), append(t.taken, best.box)
	}
	return tags
}

// bestPlace returns the tag inside its node if it fits, and else at the side where it covers least.
func (t *tagger) bestPlace(name string, at vg.Point, round bool) tag {
	halfWidth, halfHeight := tagStyle().Width(name)/2+0.5, tagHalfHeight
	if round && halfWidth <= 0.95*t.radius {
		return tag{text: name, box: boxAround(at, halfWidth, halfHeight), inside: true}
	}
	across, up := t.radius+halfWidth+2.5, t.radius+halfHeight+2.5
	slide := max(halfWidth-t.radius, 0) // so that one end of the name is still at its node
	var places []tag
	for _, offset := range []vg.Point{
		{Y: -up}, {Y: up}, {X: across}, {X: -across},
		{X: slide, Y: -up}, {X: -slide, Y: -up}, {X: slide, Y: up}, {X: -slide, Y: up},
	} {
		box := boxAround(at.Add(offset), halfWidth, halfHeight)
		places = append(places, tag{text: name, box: box, overlap: t.overlap(box), crossings: t.crossings(box)})
	}
	return slices.MinFunc(places, func(a, b tag) int {
		return cmp.Or(cmp.Compare(a.overlap, b.overlap), a.crossings-b.crossings)
	})
}

func (t *tagger) crossings(box vg.Rectangle) (n int) {
	for _, at := range t.lines {
		if box.Min.X < at.X && at.X < box.Max.X && box.Min.Y < at.Y && at.Y < box.Max.Y {
			n++
		}
	}
	return n
}

// overlap returns the area of a box that is taken, or outside the drawing.
func (t *tagger) overlap(box vg.Rectangle) vg.Length {
	area := sharedArea(box, box) - sharedArea(box, t.area)
	for _, other := range t.taken {
		area += sharedArea(box, other)
	}
	return area
}

func sharedArea(a, b vg.Rectangle) vg.Length {
	width := min(a.Max.X, b.Max.X) - max(a.Min.X, b.Min.X)
	height := min(a.Max.Y, b.Max.Y) - max(a.Min.Y, b.Min.Y)
	return max(width, 0) * max(height, 0)
}

func (t tag) draw(c draw.Canvas, node color.Color) {
	style, box := tagStyle(), vg.Rectangle{Min: t.box.Min.Add(c.Min), Max: t.box.Max.Add(c.Min)}
	if !t.inside {
		fillBox(c, translucent(white, 215), box)
	} else if color.GrayModel.Convert(node).(color.Gray).Y < 130 {
		style.Color = white
	}
	c.FillText(style, box.Min.Add(box.Max).Scale(0.5), t.text)
}
