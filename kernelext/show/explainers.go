package show

import (
	"github.com/gnnprobe/gnnprobe/kernelext/figure"
	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/kernelext/tidy"
)

// Comparison shows a row for each explainer and one for random masks, with the
// deviation over the seeds.
func Comparison(c lab.Comparison) Shown {
	t := c.Table()
	var measured []string
	for _, column := range []string{"fidelity+", "fidelity-", "characterisation", "stability", "AUC", "AUC per node", "seconds"} {
		if len(t.Floats(column)) > 0 {
			measured = append(measured, column)
		}
	}
	shown, first := Table(t.Pivot(tidy.By{"explainer"}, nil, measured...)), t.Rows()[0]
	Text("%s on %s; nodes: %s; sparsity: %v; seeds: %d; backend: %s. Lower is better for fidelity- and seconds, and higher for the rest.",
		first.Text("model"), first.Text("data"), first.Text("nodes"), first.Float("sparsity"), len(t.GroupBy("seed")), first.Text("backend"))
	for _, warned := range t.Filter(func(r tidy.Row) bool { return r.Text("warning") != "" }).GroupBy("explainer") {
		Text("Note on %s: %s.", warned.Key[0], warned.Rows()[0].Text("warning"))
	}
	return shown
}

// FidelityCurves shows fidelity+, fidelity- and characterisation against the
// sparsities, which default as in lab.Comparison.Curves.
func FidelityCurves(c lab.Comparison, sparsities ...float64) Shown {
	t := c.Curves(sparsities...)
	curve := func(column, title string) figure.Chart {
		return figure.Lines{Data: t, X: "sparsity", Y: column, By: "explainer", Title: title}
	}
	return Figure(curve("fidelity+", "Necessary? Higher is better"), curve("fidelity-", "Sufficient? Lower is better"), curve("characterisation", "Both? Higher is better"))
}

// Features shows the most important features of some nodes, each as a chart.
// The explainer must have been asked for a feature mask.
func Features(masks lab.Masks, nodes ...int) Shown {
	var charts []figure.Chart
	for _, v := range nodes {
		charts = append(charts, figure.Features{Graph: masks.Model().Data().Get(), Mask: masks.Of(v)})
	}
	return Figure(charts...)
}
