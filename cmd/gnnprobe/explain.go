package main

import (
	"io"
	"slices"

	"github.com/gnnprobe/gnnprobe/kernelext/lab"
)

type explainCommand struct {
	modelFlags
	explainerFlags
	Targets *string `placeholder:"3,7,100-200" help:"The nodes to explain. The default is all."`
	Out     string  `placeholder:"FILE" help:"Where the masks go, as CSV; or, as NAME.npz, as arrays."`
}

func (c explainCommand) Run(a *app) error {
	if err := c.checkFlags(); err != nil {
		return err
	}
	explainer := c.explainer()
	model, b, err := c.load(a)
	if err != nil {
		return err
	}
	targets, err := parseNodes("--targets", c.Targets, b.Graph())
	if err != nil {
		return err
	}
	if err := c.checkArrays(c.Out, b.Graph()); err != nil {
		return err
	}
	masks, err := lab.Explain(model, explainer, targets...).Load(a.ctx)
	if err != nil {
		return err
	}
	err = save(c.Out, func(w io.Writer) error {
		if !isNPZ(c.Out) {
			return masks.WriteCSV(w, b.Graph())
		}
		p, err := model.LoadPrediction(a.ctx)
		if err != nil {
			return err
		}
		return writeMaskArrays(w, masks, b.Graph(), p)
	})
	if err != nil {
		return err
	}
	summary := []field{
		{"data", b.Graph().Name()}, describe(b), {"method", masks.Method}, {"nodes", len(masks.Nodes)},
		{"weights", masks.NumWeights()}, {"important_nodes", len(masks.Important())},
	}
	return a.print(slices.Concat(summary, searchFields(masks, b.Graph()), shareFields(masks, b.Graph()),
		[]field{{"warning", masks.Warning}, {"seed", a.Seed}, {"backend", masks.Backend}})...)
}
