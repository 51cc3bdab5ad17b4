package figure

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

// sheet is a Figure whose parts all have their places.
type sheet struct {
	panels []panel
	tiles  draw.Tiles
	size   vg.Point // of the panels together
	legend legend
	key    key
}

func (f Figure) arrange() (*sheet, error) {
	s := &sheet{}
	for _, chart := range f.Charts {
		more, err := chart.panels(&s.key)
		if err != nil {
			return nil, err
		}
		s.panels = append(s.panels, more...)
	}
	if len(s.panels) == 0 {
		return nil, errors.New("figure: the list of charts is empty")
	}
	s.divide(f.Columns)
	tile := s.tiles.At(draw.Canvas{Max: s.size}, 0, 0)
	for _, p := range s.panels {
		s.fit(p, tile)
	}
	s.legend.arrange(s.size.X)
	return s, nil
}

// divide chooses the grid, and the size of the whole.
func (s *sheet) divide(columns int) {
	columns = min(cmp.Or(max(columns, 0), map[int]int{4: 2}[len(s.panels)], 3), len(s.panels))
	rows := (len(s.panels) + columns - 1) / columns
	width := min(8.4*vg.Inch, vg.Length(columns+1)*2.5*vg.Inch)
	column := width / vg.Length(columns)
	height := min(3*vg.Inch, 0.88*column)
	for _, p := range s.panels {
		height = max(height, min(p.side, 1.15*column))
	}
	s.size = vg.Point{X: width, Y: vg.Length(rows) * height}
	s.tiles = draw.Tiles{Rows: rows, Cols: columns, PadX: 12, PadY: 10, PadTop: 4, PadBottom: 4, PadLeft: 4, PadRight: 8}
}

// fit makes a panel's text fit its tile and the font, and takes in its legend.
func (s *sheet) fit(p panel, tile draw.Canvas) {
	p.Title.Text = wrapped(s.key.sentence(p.Title.Text), p.Title.TextStyle, tile.Size().X)
	p.X.Label.Text, p.Y.Label.Text = s.key.sentence(p.X.Label.Text), s.key.sentence(p.Y.Label.Text)
	for _, e := range p.legend {
		e.name = s.key.brief(e.name, 60)
		s.legend.add(e)
	}
	if p.placeText != nil {
		p.placeText(p.DataCanvas(tile).Size())
	}
}

// encode draws the panels, the legend below them, and the footnote below that.
func (s *sheet) encode(w io.Writer, format, footnote string) error {
	const margin = 8
	style := label(7.5)
	style.YAlign = text.YTop
	var footer vg.Length
	if footnote != "" {
		footnote = wrapped(footnote, style, s.size.X-2*margin)
		footer = style.Height(footnote) + margin
	}
	below := footer + s.legend.height()
	canvas, err := newCanvas(format, s.size.X, s.size.Y+below)
	if err != nil {
		return err
	}
	page := draw.New(canvas)
	fillBox(page, white, page.Rectangle)
	for i, p := range s.panels {
		p.Draw(s.tiles.At(draw.Crop(page, 0, 0, below, 0), i%s.tiles.Cols, i/s.tiles.Cols))
	}
	s.legend.draw(page, below)
	page.FillText(style, vg.Point{X: margin, Y: footer}, footnote)
	_, err = canvas.WriteTo(w)
	return err
}

func newCanvas(format string, width, height vg.Length) (vg.CanvasWriterTo, error) {
	switch format {
	case "png":
		return vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(132))}, nil
	case "svg":
		return vgsvg.New(width, height), nil
	case "pdf":
		return pdfCanvas{vgpdf.New(width, height)}, nil
	}
	return nil, fmt.Errorf("figure: cannot save as %q: use png, svg or pdf", format)
}
