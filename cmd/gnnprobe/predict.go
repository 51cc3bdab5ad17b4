package main

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/core/tensors/numpy"

	"github.com/gnnprobe/gnnprobe/kernelext/lab"
)

type predictCommand struct {
	modelFlags
	Flips string `placeholder:"FILE" help:"Edits to apply first, as attack writes them, or an .npz file with the edited graph."`
	Out   string `placeholder:"FILE" help:"Where the logits go, as a NumPy array of nodes x classes, which for an export is what forward returns; or, as NAME.csv, with ids and class names."`
}

func (c predictCommand) Run(a *app) error {
	model, b, err := c.load(a)
	if err != nil {
		return err
	}
	g := b.Graph()
	if c.Flips != "" {
		if g, err = applyFile(g, c.Flips); err != nil {
			return err
		}
		model = model.On(model.Data().Lab().Graph(g))
	}
	p, err := model.LoadPrediction(a.ctx)
	if err != nil {
		return err
	}
	err = save(c.Out, func(w io.Writer) error {
		if strings.EqualFold(filepath.Ext(c.Out), ".csv") {
			return lab.Predictions(g, p).WriteCSV(w)
		}
		output := b.Model().Output(p)
		return numpy.ToNpyWriter(tensors.FromFlatDataAndDimensions(output.Data, output.Dims...), w)
	})
	if err != nil {
		return err
	}
	return a.print(slices.Concat(scores(g, p), []field{{"data", g.Name()}, describe(b), {"backend", p.Backend}})...)
}
