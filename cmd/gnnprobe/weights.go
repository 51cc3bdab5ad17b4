package main

import (
	"errors"
	"fmt"

	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

type modelFlags struct {
	dataFlags
	Weights string `required:"" placeholder:"FILE" help:"A file from train, or PyG's state dict from safetensors or torch.save."`
	knownFlags
}

// knownFlags give what a weight file may leave out.
type knownFlags struct {
	Features   string   `placeholder:"raw|normalized" help:"How the features were scaled in training. Needed for a file from PyG."`
	Activation string   `placeholder:"NAME" help:"The activation of a model from PyG: relu, elu, tanh, leaky_relu, gelu, silu or none."`
	Layers     []string `placeholder:"NAME" help:"The layers of a model from PyG, from input to output, where the file does not tell."`
}

func (f modelFlags) load(a *app) (lab.Model, *gnn.Binding, error) {
	data, _, err := f.dataFlags.load(a)
	if err != nil {
		return lab.Model{}, nil, err
	}
	known := gnn.Known{Scaling: gnn.Scaling(f.Features), Activation: gnn.Activation(f.Activation), Layers: f.Layers}
	model := lab.Weights(data, f.Weights, known).Seed(a.Seed)
	b, err := model.Load(a.ctx)
	switch {
	case errors.Is(err, gnn.ErrNoActivation):
		err = fmt.Errorf("%w: give --activation", err)
	case errors.Is(err, gnn.ErrNoOrder):
		err = fmt.Errorf("%w: give --layers, from input to output", err)
	}
	return model, b, err
}

// describe says how a weight file was understood.
func describe(b *gnn.Binding) field {
	m := b.Model()
	o, _ := gnn.OptionsOf(m.Architecture())
	return field{"model", fmt.Sprintf("%s, %d layers, %s, %s features", gnn.Name(m.Architecture()), o.Depth, o.Activation, m.Scaling())}
}
