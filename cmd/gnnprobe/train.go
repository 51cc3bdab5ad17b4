package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

type trainCommand struct {
	dataFlags
	Model         string   `default:"gcn" enum:"gcn,gat,sage,gin,gatv2,appnp,mlp" help:"gcn, gat, sage, gin, gatv2, appnp or mlp. gcn and appnp can use edge weights, and gat and gatv2 edge attributes."`
	Out           string   `placeholder:"FILE" help:"Where the weights go, as safetensors."`
	Depth         count    `default:"2" help:"Number of layers."`
	Hidden        count    `default:"16" help:"Width between layers; for gat and gatv2, of each head."`
	Heads         count    `default:"1" help:"The heads of gat and gatv2."`
	Hops          *count   `placeholder:"N" help:"How far appnp spreads its logits. The default is 10."`
	Alpha         *float64 `help:"The chance of a return to the start, for appnp. The default is 0.1."`
	Dropout       *float64 `help:"The default is 0.6 for gat and gatv2, and 0.5 otherwise."`
	Activation    string   `placeholder:"NAME" help:"relu, elu, tanh, leaky_relu, gelu, silu or none. The default is elu for gat and gatv2, and relu otherwise."`
	trainingFlags `group:"Training. On a named data set the defaults are the paper's; on any other graph they are chosen, and printed"`
}

type trainingFlags struct {
	Epochs       *count   `placeholder:"N" help:"The default is 200, and more while the validation loss falls."`
	Rate         positive `default:"0.01" help:"Adam's learning rate."`
	WeightDecay  float64  `default:"5e-4" help:"L2 weight decay."`
	Features     string   `placeholder:"raw|normalized" help:"The default is whichever does better on the validation nodes."`
	FeatureUnits *bool    `negatable:"" help:"Learn each very large or small feature in units of its own size. The default for raw measurements."`
	InputDropout *bool    `negatable:"" help:"Let dropout act on the features. The default, but for 32 or fewer raw measurements."`
	ClassWeights *bool    `negatable:"" help:"Give each class the same share of the loss. The default if a rare class would be dropped."`
}

func (f trainingFlags) training() gnn.Training {
	return gnn.Training{
		Epochs: f.Epochs.or(0), Rate: float64(f.Rate), WeightDecay: &f.WeightDecay, Scaling: gnn.Scaling(f.Features),
		FeatureUnits: f.FeatureUnits, InputDropout: f.InputDropout, ClassWeights: f.ClassWeights,
	}
}

// choices says how a model was trained, under the names of the flags.
func choices(h gnn.History) []field {
	return []field{
		{"features", string(h.Choices.Scaling)}, {"feature_units", h.Choices.FeatureUnits},
		{"input_dropout", h.Choices.InputDropout}, {"class_weights", h.Choices.ClassWeights},
		{"epochs", h.Choices.Epochs}, {"best_epoch", h.BestEpoch + 1},
	}
}

// inFlags gives the ways out of an error under the names of the flags.
func (c trainCommand) inFlags(err error, r graphs.Reading) error {
	const format = "%s %w: give one of those as --model, or leave out %s"
	weights, attributes := errors.Is(err, gnn.ErrIgnoresWeights), errors.Is(err, gnn.ErrIgnoresAttributes)
	switch {
	case (weights || attributes) && r.Weighted && r.Attributed:
		return errors.New("no built-in model uses both edge weights and attributes: " +
			"for gat or gatv2, name the weights among the --edge-attributes; for gcn or appnp, give only the weights")
	case weights:
		return fmt.Errorf(format, c.Model, gnn.ErrIgnoresWeights, "--weighted and --weight-column")
	case attributes:
		return fmt.Errorf(format, c.Model, gnn.ErrIgnoresAttributes, "--edge-attributes")
	}
	return err
}

func (c trainCommand) Run(a *app) error {
	architecture, err := gnn.Options{
		Kind: c.Model, Depth: int(c.Depth), Hidden: int(c.Hidden), Heads: int(c.Heads),
		Hops: c.Hops.or(0), Alpha: c.Alpha, Dropout: c.Dropout, Activation: gnn.Activation(c.Activation),
	}.Architecture()
	if err != nil {
		return err
	}
	data, g, err := c.load(a)
	if err != nil {
		return err
	}
	model := lab.Train(data, architecture).Seed(a.Seed).With(c.training())
	p, err := model.LoadPrediction(a.ctx)
	if err != nil {
		return c.inFlags(err, g.Reading())
	}
	b, err := model.Load(a.ctx)
	if err != nil {
		return err
	}
	if err := save(c.Out, b.Encode); err != nil {
		return err
	}
	return a.print(slices.Concat(
		scores(b.Graph(), p),
		[]field{{"data", g.Name()}, describe(b)},
		choices(model.History()),
		[]field{{"seed", a.Seed}, {"backend", p.Backend}},
	)...)
}
