package figure

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// role is why an Explanation draws a link.
type role int

const (
	supports role = iota
	opposes
	found
	inserted
	deleted
	route
	other
)

// crimson is no class's colour, so a link against one class does not seem to be for another.
var crimson = color.NRGBA{0xb2, 0x18, 0x2b, 255}

// roles has each one's name and style. They differ in dashes or in width too, for print in black and white.
var roles = [...]legendEntry{
	supports: {name: "for the class (+ weight)", line: draw.LineStyle{Color: ink, Width: 2}},
	opposes:  {name: "against it (− weight)", line: draw.LineStyle{Color: crimson, Width: 2, Dashes: []vg.Length{4, 2}}},
	found:    {name: "link found", line: draw.LineStyle{Color: ink, Width: 2}},
	inserted: {name: "inserted", line: insertedStyle},
	deleted:  {name: "deleted", line: deletedStyle},
	route:    {name: "its way to the node", line: draw.LineStyle{Color: grey, Width: 0.9, Dashes: []vg.Length{1, 1.5}}},
	other:    {name: "some other links of the node", line: draw.LineStyle{Color: color.NRGBA{0xcc, 0xcc, 0xcc, 255}, Width: 0.7}},
}

// stroke is a link that an Explanation draws.
type stroke struct {
	graphs.Link
	role  role
	arrow bool
	// A link with a weight has it as its label. Its share is its size over that of the strongest.
	label string
	share float32
}

// weighed returns the strokes of links with signed weights.
func weighed(links []explain.Edge) (strokes []stroke) {
	var strongest float32
	for _, e := range links {
		strongest = max(strongest, e.Weight, -e.Weight)
	}
	for _, e := range links {
		s := stroke{Link: endsOf(e), role: supports, label: Weight(e.Weight), share: max(e.Weight, -e.Weight) / strongest}
		if e.Weight < 0 {
			s.role = opposes
		}
		strokes = append(strokes, s)
	}
	return strokes
}

// Weight writes a link's weight with its sign, and with enough decimals that it is not 0.
func Weight(weight float32) string {
	switch size := math.Abs(float64(weight)); {
	case size < 0.001:
		return fmt.Sprintf("%+.0e", weight)
	case size < 0.01:
		return fmt.Sprintf("%+.3f", weight)
	}
	return fmt.Sprintf("%+.2f", weight)
}

func (s stroke) style() draw.LineStyle {
	style := roles[s.role].line
	if s.label != "" {
		style.Width = 0.7 + 2.8*vg.Length(s.share)
	}
	return style
}

func legendOf(strokes []stroke) (entries []legendEntry) {
	for r, entry := range roles {
		if slices.ContainsFunc(strokes, func(s stroke) bool { return s.role == role(r) }) {
			entry.order = 1 + r
			entries = append(entries, entry)
		}
	}
	return entries
}
