package figure

import (
	"cmp"
	"image/color"
	"reflect"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// legendEntry is a name with any of a line, a marker and a patch.
type legendEntry struct {
	name   string
	line   draw.LineStyle
	marker draw.GlyphStyle
	patch  color.Color
	order  int // negative for a class, so that classes come first and in order
}

// legend flows its entries over centred lines.
type legend struct {
	entries []legendEntry
	lines   [][]legendEntry
}

const (
	swatchWidth vg.Length = 18
	legendLine  vg.Length = 14
)

func (l *legend) add(e legendEntry) {
	isSame := func(known legendEntry) bool { return known.name == e.name && reflect.DeepEqual(known, e) }
	if e.name != "" && !slices.ContainsFunc(l.entries, isSame) {
		l.entries = append(l.entries, e)
	}
}

// indent is the room for an entry's swatch. A heading has none.
func (e legendEntry) indent() vg.Length {
	if e.patch == nil && e.line.Width == 0 && e.marker.Shape == nil {
		return 0
	}
	return swatchWidth + 4
}

func widthOf(entries ...legendEntry) (width vg.Length) {
	for _, e := range entries {
		width += e.indent() + label(8.5).Width(e.name) + 12
	}
	return width
}

// arrange breaks the lines. The classes have theirs to themselves.
func (l *legend) arrange(width vg.Length) {
	slices.SortStableFunc(l.entries, func(a, b legendEntry) int { return cmp.Compare(a.order, b.order) })
	for i, e := range l.entries {
		last := len(l.lines) - 1
		if i > 0 && (l.entries[i-1].order < 0) == (e.order < 0) && widthOf(l.lines[last]...)+widthOf(e) <= width {
			l.lines[last] = append(l.lines[last], e)
		} else {
			l.lines = append(l.lines, []legendEntry{e})
		}
	}
}

func (l *legend) height() vg.Length { return vg.Length(len(l.lines))*legendLine + 4 }

func (l *legend) draw(c draw.Canvas, top vg.Length) {
	for i, line := range l.lines {
		x, y := c.Center().X-widthOf(line...)/2+6, top-(vg.Length(i)+0.5)*legendLine
		for _, e := range line {
			if e.patch != nil {
				fillBox(c, e.patch, boxAround(vg.Point{X: x + swatchWidth/2 + 2, Y: y}, swatchWidth/2-2, 4))
			}
			if e.line.Width > 0 {
				c.StrokeLine2(e.line, x, y, x+swatchWidth, y)
			}
			c.DrawGlyph(e.marker, vg.Point{X: x + swatchWidth/2, Y: y})
			c.FillText(label(8.5), vg.Point{X: x + e.indent(), Y: y}, e.name)
			x += widthOf(e)
		}
	}
}
