package main

import (
	"io"
	"path/filepath"
	"strings"

	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/core/tensors/numpy"

	"github.com/gnnprobe/gnnprobe/datasets"
	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

type infoCommand struct{ dataFlags }

func (c infoCommand) Run(a *app) error {
	_, g, err := c.loadQuietly(a)
	if err != nil {
		return err
	}
	s := g.Summary()
	return a.print(field{"name", g.Name()}, field{"nodes", s.Nodes}, field{"edges", s.Edges},
		field{"intra_class_edges", s.IntraClassEdges}, field{"inter_class_edges", s.InterClassEdges},
		field{"classes", s.Classes}, field{"features", s.Features}, field{"train", s.Train}, field{"val", s.Val}, field{"test", s.Test},
		field{"cleaning", g.Cleaning().String()}, noteField(g.Notes()))
}

// noteLines prints as lines under one name, and as a list in JSON.
type noteLines []string

func (n noteLines) String() string { return strings.Join(n, "\n"+strings.Repeat(" ", 19)) }

func noteField(notes []string) field {
	if notes == nil {
		return field{"notes", ""}
	}
	return field{"notes", noteLines(notes)}
}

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
	return a.print(field{"data", g.Name()}, describe(b), field{"mcr", p.MCR(g, g.Split().Test)},
		field{"best_epoch", model.History().BestEpoch + 1}, field{"seed", a.Seed}, field{"backend", p.Backend})
}

type predictCommand struct {
	modelFlags
	Flips string `placeholder:"FILE" help:"Edits to apply first, as attack writes them."`
	Out   string `placeholder:"FILE" help:"Where the logits go, as a NumPy array of nodes x classes; or, as NAME.csv, with ids and class names."`
}

func (c predictCommand) Run(a *app) error {
	if err := checkOutput(c.Out, c.Weights, c.Flips); err != nil {
		return err
	}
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
		return numpy.ToNpyWriter(tensors.FromFlatDataAndDimensions(p.Logits, g.NumNodes(), p.Classes), w)
	})
	if err != nil {
		return err
	}
	return a.print(field{"data", g.Name()}, describe(b), field{"mcr", p.MCR(g, g.Split().Test)}, field{"backend", p.Backend})
}

func applyFile(g *graphs.Graph, path string) (*graphs.Graph, error) {
	return readFile(path, func(r io.Reader) (*graphs.Graph, error) {
		flips, err := datasets.ReadFlips(r, g)
		if err != nil {
			return nil, err
		}
		return g.Apply(flips)
	})
}
