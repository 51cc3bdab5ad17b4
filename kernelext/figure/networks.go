package figure

import (
	"errors"
	"fmt"
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
	"github.com/gnnprobe/gnnprobe/pkg/routenet"
)

// MaskMatrix draws a RouteNet mask with a column for each path and a row for
// each link. A cell is white where the path does not use the link.
type MaskMatrix struct {
	Sample *routenet.Sample
	Mask   []float32
	// Paths is how many of the first paths are drawn. The default is all.
	Paths int
	Title string
}

func (m MaskMatrix) panels(*key) ([]panel, error) {
	if m.Sample == nil || m.Sample.Pairs() != len(m.Mask) || m.Paths < 0 {
		return nil, errors.New("figure: a MaskMatrix needs a sample, and a weight for each of its pairs")
	}
	if m.Paths == 0 || m.Paths > len(m.Sample.Paths) {
		m.Paths = len(m.Sample.Paths)
	}
	p := panel{Plot: NewPlot(m.Title, "path", "link")}
	p.Add(m)
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = -0.5, float64(m.Paths)-0.5, -0.5, float64(len(m.Sample.Links))-0.5
	for _, w := range []float32{0.1, 0.5, 0.9} {
		p.legend = append(p.legend, legendEntry{name: fmt.Sprint("weight ", w), patch: shade(w)})
	}
	return []panel{p}, nil
}

// shade runs from a pale orange to a dark blue.
func shade(weight float32) color.NRGBA {
	mix := func(low, high float32) uint8 { return uint8(low + (high-low)*min(max(weight, 0), 1)) }
	return color.NRGBA{mix(0xff, 0x00), mix(0xcf, 0x3c), mix(0x70, 0x80), 255}
}

// Plot implements plot.Plotter.
func (m MaskMatrix) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	weights := m.Mask
	for path, route := range m.Sample.Paths[:m.Paths] {
		for _, link := range route.Links {
			corner := func(by float64) vg.Point { return vg.Point{X: x(float64(path) + by), Y: y(float64(link) + by)} }
			fillBox(c, shade(weights[0]), vg.Rectangle{Min: corner(-0.5), Max: corner(0.5)})
			weights = weights[1:]
		}
	}
}

// Map draws a topology, with each directed link as an arrow.
type Map struct {
	Topology routenet.Topology
	// Weights has a number between 0 and 1 for each link.
	Weights []float32
	Title   string
}

func (m Map) panels(k *key) ([]panel, error) {
	t := m.Topology
	if len(m.Weights) != len(t.Links) || len(t.Nodes) > MaxNetworkNodes {
		return nil, fmt.Errorf("figure: a Map needs a weight for each link, and %d nodes at most", MaxNetworkNodes)
	}
	n := Network{Title: m.Title, Labels: slices.Repeat([]int{5}, len(t.Nodes))}
	d := graphs.Data{Nodes: len(t.Nodes), IDs: t.Nodes}
	for i, l := range t.Links {
		d.Links = append(d.Links, graphs.Link{U: l.From, V: l.To})
		n.Arrows = append(n.Arrows, explain.Edge{Source: int32(l.From), Target: int32(l.To), Weight: m.Weights[i]})
	}
	var err error
	if n.Graph, err = graphs.New(d); err != nil {
		return nil, err
	}
	return n.panel(k, false), nil
}
