package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

type modelFlags struct {
	dataFlags
	Weights string `required:"" placeholder:"FILE" help:"A file from train or from gnnprobe.export in Python, or PyG's state dict from safetensors or torch.save."`
	knownFlags
}

// knownFlags give what a weight file may leave out.
type knownFlags struct {
	Features     string   `placeholder:"raw|normalized|l1" help:"How the features were scaled in training. Needed for a state dict."`
	Activation   string   `placeholder:"NAME" help:"Needed for a state dict, which it declares a plain stack of layers with PyG's defaults: relu, elu, tanh, leaky_relu, gelu, silu or none."`
	Layers       []string `placeholder:"NAME" help:"The layers of a state dict, from input to output, where the file does not tell."`
	CleanedGraph bool     `help:"Declares that a state dict was trained on the graph as it is read: by default undirected and unweighted, without repeats or self-loops."`
}

// asFlags rewrites the library's errors, which name the fields of gnn.Known.
var asFlags = strings.NewReplacer(
	"Known.Scaling", "--features",
	"Known.Activation", "--activation",
	"Known.Layers", "--layers",
	"Known.CleanedGraph", "--cleaned-graph",
)

func (f modelFlags) load(a *app) (lab.Model, *gnn.Binding, error) {
	data, g, err := f.loadQuietly(a)
	if err != nil {
		return lab.Model{}, nil, err
	}
	model := lab.Weights(data, f.Weights, gnn.Known{
		Scaling: gnn.Scaling(f.Features), Activation: gnn.Activation(f.Activation),
		Layers: f.Layers, CleanedGraph: f.CleanedGraph,
	}).Seed(a.Seed)
	b, err := model.Load(a.ctx)
	if err != nil {
		if message := asFlags.Replace(err.Error()); message != err.Error() {
			err = errors.New(message)
		}
		return model, nil, namingFlags(err)
	}
	if used := b.Graph().FeatureNames(); !slices.Equal(used, g.FeatureNames()) {
		fmt.Fprintf(a.stderr, "the model takes its %d features by name, from the graph's %d\n", len(used), g.Features().Width())
	}
	return model, b, f.accept(a, g, b.Graph())
}

// describe says how a weight file was understood.
func describe(b *gnn.Binding) field {
	m := b.Model()
	size := fmt.Sprintf("recorded in PyG, %d hops", m.Hops())
	if o, builtIn := gnn.OptionsOf(m.Architecture()); builtIn {
		size = fmt.Sprintf("%d layers, %s", o.Depth, o.Activation)
	}
	return field{"model", fmt.Sprintf("%s, %s, %s features", gnn.Name(m.Architecture()), size, m.Scaling())}
}
