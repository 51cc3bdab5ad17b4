package audit

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gnnprobe/gnnprobe/kernelext/figure"
	"github.com/gnnprobe/gnnprobe/kernelext/tidy"
	"github.com/gnnprobe/gnnprobe/pkg/attack"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// footprints says how noticeable each attack's flips are.
func (a *auditor) footprints(context.Context) error {
	// The graph's own links, measured as if they had been flipped, are the yardstick.
	links := slices.Collect(a.graph.Links())
	own, err := attack.FootprintOf(a.graph, graphs.Flips{Delete: links})
	if err != nil {
		return err
	}
	own.Similarities = attack.Similarities(a.graph, links)

	t := tidy.New("links", "insertions", "deletions", "degree distance", "most flips at a node",
		"median degree of ends", "mean similarity")
	t.Add("the graph's own", nil, nil, nil, nil, median(own.EndDegrees), stat.Mean(own.Similarities, nil))
	for _, r := range a.largest {
		left, err := attack.FootprintOf(a.graph, r.Flips)
		if err != nil {
			return err
		}
		t.Add(r.label, len(r.Flips.Insert), len(r.Flips.Delete), left.DegreeDistance, left.MostAtNode,
			median(left.EndDegrees), stat.Mean(left.Similarities, nil))
	}
	a.heading("How noticeable the edits are")
	a.say("Each attack is at its largest budget. " +
		"The degree distance is Kolmogorov and Smirnov's, between the graph before and after. " +
		"Similarity is the cosine between the features at the ends of a link; for an attack, of an inserted one.")
	a.table(t.Unit("cosine", "mean similarity"), "The traces that each attack leaves, beside the graph's own links.")

	worst, err := attack.FootprintOf(a.graph, a.Worst.Flips)
	if err != nil || len(links) == 0 {
		return err
	}
	samples := func(own, flipped []float64) []figure.Sample {
		return []figure.Sample{{Name: "the graph's links", Values: own}, {Name: "flips by " + a.worst.label, Values: flipped}}
	}
	a.draw(2, figure.Histogram{Samples: samples(own.EndDegrees, worst.EndDegrees), Max: 20, XLabel: "degree of an end"},
		figure.Histogram{Samples: samples(own.Similarities, worst.Similarities), Width: 0.05, XLabel: "similarity of the ends"})
	return nil
}

func median(values []float64) any {
	if len(values) == 0 {
		return nil
	}
	return int(stat.Quantile(0.5, stat.Empirical, slices.Sorted(slices.Values(values)), nil))
}
