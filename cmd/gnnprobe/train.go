package main

import (
	"slices"

	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

type trainCommand struct {
	dataFlags
	Model       string   `default:"gcn" enum:"gcn,gat,sage" help:"gcn, gat or sage."`
	Out         string   `placeholder:"FILE" help:"Where the weights go, as safetensors."`
	Depth       count    `default:"2" help:"Number of layers."`
	Hidden      count    `default:"16" help:"Width between layers; for GAT, of each head."`
	Heads       count    `default:"1" help:"GAT's heads."`
	Dropout     *float64 `help:"The default is 0.6 for GAT, and 0.5 otherwise."`
	Activation  string   `placeholder:"NAME" help:"relu, elu, tanh, leaky_relu, gelu, silu or none. The default is elu for GAT, and relu otherwise."`
	Epochs      count    `default:"200" help:"Number of epochs."`
	Rate        positive `default:"0.01" help:"Adam's learning rate."`
	WeightDecay float64  `default:"5e-4" help:"L2 weight decay."`
	Features    string   `placeholder:"raw|normalized" help:"The default is normalized by the row, or raw for a file's measurements."`
}

func (c trainCommand) Run(a *app) error {
	architecture, err := gnn.Options{
		Kind: c.Model, Depth: int(c.Depth), Hidden: int(c.Hidden), Heads: int(c.Heads), Dropout: c.Dropout, Activation: gnn.Activation(c.Activation),
	}.Architecture()
	if err != nil {
		return err
	}
	data, g, err := c.load(a)
	if err != nil {
		return err
	}
	model := lab.Train(data, architecture).Seed(a.Seed).
		With(gnn.Training{Epochs: int(c.Epochs), Rate: float64(c.Rate), WeightDecay: &c.WeightDecay, Scaling: gnn.Scaling(c.Features)})
	p, err := model.LoadPrediction(a.ctx)
	if err != nil {
		return err
	}
	b, err := model.Load(a.ctx)
	if err != nil {
		return err
	}
	if err := save(c.Out, b.Encode); err != nil {
		return err
	}
	return a.print(slices.Concat(
		[]field{{"data", g.Name()}, describe(b)},
		scores(g, p),
		[]field{{"best_epoch", model.History().BestEpoch + 1}, {"seed", a.Seed}, {"backend", p.Backend}},
	)...)
}
