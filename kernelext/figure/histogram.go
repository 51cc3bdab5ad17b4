package figure

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
)

// Sample is a named list of numbers.
type Sample struct {
	Name   string
	Values []float64
}

// Histogram draws the share of each sample in each bin, side by side.
type Histogram struct {
	Samples []Sample
	// Width is a bin's width. The default is 1, for counts such as degrees. Bins
	// are centred on its multiples.
	Width float64
	// Max, if set, puts everything above it into the last bin.
	Max           float64
	Title, XLabel string
}

func (h Histogram) panels(*key) ([]panel, error) {
	const mostBins = 1000
	h.Width = cmp.Or(h.Width, 1)
	var all []float64
	for _, s := range h.Samples {
		all = append(all, s.Values...)
	}
	if len(all) == 0 {
		return emptyPanel(cmp.Or(h.Title, h.XLabel), "no values"), nil
	}
	top := min(slices.Max(all), cmp.Or(h.Max, math.Inf(1)))
	bin := func(x float64) float64 { return math.Round(min(x, top) / h.Width) }
	first, last := bin(slices.Min(all)), bin(top)
	if !(last-first < mostBins && h.Width > 0) {
		return nil, fmt.Errorf("figure: values from %v to %v do not fit %d bins of width %v",
			slices.Min(all), top, mostBins, h.Width)
	}

	p := panel{Plot: NewPlot(h.Title, h.XLabel, "share (%)")}
	for i, s := range h.Samples {
		shares := make([]float64, int(last-first)+1)
		for _, x := range s.Values {
			shares[int(bin(x)-first)] += 100 / float64(len(s.Values))
		}
		for b, share := range shares {
			if _, err := addBar(&p, i, len(h.Samples), first+float64(b), 0, share); err != nil {
				return nil, err
			}
		}
		p.legend = append(p.legend, legendEntry{name: s.Name, patch: colour(i)})
	}
	ticks := roundTicks((first-0.5)*h.Width, (last+0.5)*h.Width)
	for i, tick := range ticks {
		if ticks[i].Value /= h.Width; tick.Value == top && top < slices.Max(all) {
			ticks[i].Label = strconv.FormatFloat(top, 'g', -1, 64) + "+"
		}
	}
	p.X.Tick.Marker = plot.ConstantTicks(ticks)
	return []panel{p}, nil
}
