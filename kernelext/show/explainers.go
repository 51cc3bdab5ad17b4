package show

import (
	"fmt"

	"github.com/gnnprobe/gnnprobe/kernelext/figure"
	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/kernelext/tidy"
)

// Comparison shows a row for each explainer and one for random masks, with the
// deviation over the seeds.
func Comparison(c lab.Comparison) Shown {
	t := withSettings(c.Table())
	var measured []string
	measures := []string{
		"changed", "fall", "changed alone", "fidelity+", "fidelity-", "characterisation", "stability", "AUC", "AUC per node", "seconds",
	}
	for _, column := range measures {
		if len(t.Floats(column)) > 0 {
			measured = append(measured, column)
		}
	}
	first := t.Rows()[0]
	caption := fmt.Sprintf("Explainers of %s on %s, as mean ± deviation (nodes: %s; seeds: %d; backend: %s). "+
		"The first three scores really delete the top %s links, or all but those. The next four mask messages, at a sparsity of %v. "+
		"Lower is better for changed alone, fidelity- and seconds, and higher for the rest.",
		first.Text("model"), first.Text("data"), first.Text("nodes"), len(t.GroupBy("seed")), first.Text("backend"),
		first.Text("links"), first.Float("sparsity"))
	shown := Table(t.Pivot(tidy.By{"explainer"}, nil, measured...).Caption(caption))
	for _, warned := range t.Filter(func(r tidy.Row) bool { return r.Text("warning") != "" }).GroupBy("explainer") {
		Text("Note on %s: %s.", warned.Key[0], warned.Rows()[0].Text("warning"))
	}
	return shown
}

// withSettings names each explainer by its label, so that one name never stands for two settings.
func withSettings(comparison *tidy.Table) *tidy.Table {
	return comparison.With("explainer", func(r tidy.Row) any { return r.Value("label") })
}

// FidelityCurves shows fidelity+, fidelity- and characterisation against the
// sparsities, which default as in lab.Comparison.Curves.
func FidelityCurves(c lab.Comparison, sparsities ...float64) Shown {
	t := withSettings(c.Curves(sparsities...))
	curve := func(column, title string) figure.Chart {
		return figure.Lines{Data: t, X: "sparsity", Y: column, By: "explainer", Title: title}
	}
	return Figure(
		curve("fidelity+", "Necessary? Higher is better"),
		curve("fidelity-", "Sufficient? Lower is better"),
		curve("characterisation", "Both? Higher is better"),
	)
}
