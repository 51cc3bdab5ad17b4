package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gnnprobe/gnnprobe/kernelext/tidy"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Comparison judges explainers side by side, on one model.
type Comparison struct {
	Model Model
	// Explainers are joined by explain.Random, unless it is among them.
	Explainers []explain.Explainer
	// Motifs, if set, are the right explanations, as explain.MotifAUC takes them.
	Motifs [][]graphs.Link
	// Nodes defaults to those of the motifs, or else to every node.
	Nodes []int
	// Sparsity is the share of each receptive field's edges that an explanation
	// drops. The default is 0.8.
	Sparsity float64
	// Links is how many of each node's top links are really deleted. The default is 3.
	Links int
	// Seeds is the number of runs of each explainer, from the model's seed
	// upwards. The default is 3. With 1, stability is left empty.
	Seeds int
}

// Table is Load for a cell, at the comparison's own sparsity.
func (c Comparison) Table() *tidy.Table { return Must(c.Load(context.Background())) }

// Curves is Load for a cell. The sparsities default to every tenth from 0 to 1.
func (c Comparison) Curves(sparsities ...float64) *tidy.Table {
	if len(sparsities) == 0 {
		sparsities = []float64{0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1}
	}
	return Must(c.Load(context.Background(), sparsities...))
}

// Load runs what is not yet stored, and returns a row for each explainer, seed
// and sparsity: those given, or else the comparison's own. The columns are data,
// model, explainer, seed, nodes, sparsity, fidelity+, fidelity-, characterisation,
// curve area, stability, AUC, AUC per node, seconds, backend, warning and label. Then
// come links, and explain.DeletionFidelity of that many: changed, fall and changed alone.
// The explainer is a plain name, to choose rows by; the label is as from Names.
func (c Comparison) Load(ctx context.Context, sparsities ...float64) (*tidy.Table, error) {
	if c.Model.weights == nil {
		return nil, errors.New("lab: a comparison needs a model")
	}
	if c.Seeds = cmp.Or(c.Seeds, 3); c.Seeds < 1 {
		return nil, fmt.Errorf("lab: a comparison cannot run %d seeds", c.Seeds)
	}
	c.Links = cmp.Or(c.Links, 3)
	if len(sparsities) == 0 {
		sparsities = []float64{cmp.Or(c.Sparsity, 0.8)}
	}
	if c.Nodes == nil {
		c.Nodes = explain.MotifNodes(c.Motifs...)
	}
	explainers := c.Explainers
	if !slices.ContainsFunc(explainers, func(e explain.Explainer) bool { _, is := e.(explain.Random); return is }) {
		explainers = slices.Concat(explainers, []explain.Explainer{explain.Random{}})
	}
	data, err := c.Model.data.about.load(ctx)
	if err != nil {
		return nil, err
	}
	t := tidy.New("data", "model", "explainer", "seed", "nodes", "sparsity", "fidelity+", "fidelity-", "characterisation",
		"curve area", "stability", "AUC", "AUC per node", "seconds", "backend", "warning", "label",
		"links", "changed", "fall", "changed alone")
	names, labels := plainNames(explainers), Names(explainers...)
	for i, e := range explainers {
		if e == nil {
			return nil, fmt.Errorf("lab: explainer %d of the comparison is nil", i+1)
		}
		j, err := use(ctx, c.Model.data, c.judge(e, sparsities))
		if err != nil {
			return nil, err
		}
		for _, run := range j.Runs {
			for k, f := range run.Curve.Fidelities {
				t.Add(data.Name, c.Model.name, names[i], run.Seed, run.Nodes, sparsities[k],
					f.Plus, f.Minus, f.Characterisation(), run.Curve.Area(), j.Stability[k],
					run.AUC.Pooled, run.AUC.PerNode, run.Seconds, run.Backend, run.Warning, labels[i],
					c.Links, run.Effect.Changed, run.Effect.Fall, run.Effect.ChangedAlone)
			}
		}
	}
	return t, nil
}

// judgement is one explainer's metrics. One that was not measured is NaN.
type judgement struct {
	Runs      []judgedRun
	Stability []float64 // at each sparsity
}

type judgedRun struct {
	Seed, Nodes      int
	Curve            explain.Curve
	Effect           explain.Effect
	AUC              explain.AUC
	Seconds          float64
	Backend, Warning string
}

func (c Comparison) judge(e explain.Explainer, sparsities []float64) *step[judgement] {
	first, runs, keys := Explain(c.Model, e, c.Nodes...), make([]Masks, c.Seeds), make([]func() (key, error), c.Seeds)
	for i := range runs {
		runs[i] = first.Seed(int(c.Model.seed) + i)
		keys[i] = runs[i].masks.key
	}
	options := keyOf("pkg/explain", []any{sparsities, c.Motifs, c.Links}, keys...)
	return modelStep(c.Model, "Judging "+gnn.Name(e)+" for", c.Model.seed, options,
		func(ctx context.Context, b *gnn.Binding, job device.Job) (judgement, error) {
			return c.measure(ctx, b, runs, sparsities, job)
		})
}

func (c Comparison) measure(ctx context.Context, b *gnn.Binding, runs []Masks, sparsities []float64, job device.Job) (j judgement, _ error) {
	var all []*explain.Masks
	for i, m := range runs {
		masks, err := m.Load(ctx)
		if err != nil {
			return j, err
		}
		run := judgedRun{AUC: explain.AUC{Pooled: math.NaN(), PerNode: math.NaN()}}
		if i > 0 && masks == all[i-1] { // the explainer has no use for a seed
			run = j.Runs[i-1]
		} else {
			if run.Curve, err = explain.FidelityCurve(ctx, b, masks, sparsities, job); err != nil {
				return j, err
			}
			if run.Effect, err = explain.DeletionFidelity(ctx, b, masks, c.Links, job); err != nil {
				return j, err
			}
			if c.Motifs != nil {
				if run.AUC, err = explain.MotifAUC(b, masks, c.Motifs); err != nil {
					return j, err
				}
			}
		}
		run.Seed, run.Nodes, run.Seconds, run.Backend, run.Warning = int(c.Model.seed)+i, len(masks.Nodes), m.Seconds(), masks.Backend, masks.Warning
		all, j.Runs = append(all, masks), append(j.Runs, run)
	}
	j.Stability = slices.Repeat([]float64{math.NaN()}, len(sparsities))
	for k := 0; k < len(sparsities) && len(all) > 1; k++ {
		var err error
		if j.Stability[k], err = explain.Stability(b, sparsities[k], all...); err != nil {
			return j, err
		}
	}
	return j, nil
}
