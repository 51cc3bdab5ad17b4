package gnn

import (
	"errors"
	"fmt"

	"github.com/gnnprobe/gnnprobe/internal/pyg"
)

// Known supplies what a weight file leaves out. Where the file does say, a
// different value here is an error.
type Known struct {
	// Architecture is needed for a model that is not made of built-in layers.
	Architecture Architecture
	// Scaling is needed for a file that gnnprobe did not write: Raw, Normalized or L1.
	Scaling Scaling
	// Activation is needed for such a file too, unless Architecture is given. It
	// declares that the model is a plain stack of layers with PyG's defaults.
	Activation Activation
	// Layers names the layers from input to output. It is needed where neither
	// the numbers in their names nor their widths tell.
	Layers []string
	// CleanedGraph declares that another program trained the model on the graph as
	// it is read here: by default undirected and unweighted, without repeats or self-loops.
	// It is needed wherever that reading could change the model's logits.
	CleanedGraph bool
}

// Errors for what another program's weights cannot tell, and Known does not either.
var (
	ErrNoScaling = errors.New("gnn: the file does not say how the model's features were scaled: " +
		"give Known.Scaling raw or normalized, or " + pyg.UseExport)
	ErrNoActivation = errors.New("gnn: a state dict does not say which activation lies between its layers, " +
		"or what else the model does: " + pyg.UseExport + ", " +
		"or give Known.Activation, which declares a plain stack of layers with PyG's defaults")
	ErrNoOrder      = pyg.ErrNoOrder
	ErrChangedGraph = errors.New("gnn: the graph was changed as it was read, which can change the model's logits")
	ErrTwoScalings  = errors.New("gnn: on these features, PyG's NormalizeFeatures is not gnnprobe's normalized")
)

// scaling returns the Scaling that the model gets.
func (k Known) scaling() Scaling {
	if k.Scaling == L1 {
		return Normalized
	}
	return k.Scaling
}

// check refuses fields that would be ignored.
func (k Known) check() error {
	options, _ := OptionsOf(k.Architecture)
	switch {
	case k.Architecture == nil:
	case k.Layers != nil:
		return errors.New("gnn: Known.Architecture has its own order of layers: leave out Known.Layers")
	case k.Activation != "" && k.Activation != options.Activation:
		return errors.New("gnn: Known.Architecture has its own activation: set it there, and leave out Known.Activation")
	}
	return nil
}

// checkComplete refuses to guess anything about another program's weights.
func (k Known) checkComplete() error {
	switch k.Scaling {
	case "":
		return ErrNoScaling
	case Raw, Normalized, L1:
	default:
		return fmt.Errorf("gnn: unknown feature scaling %q: use %s, %s or %s", k.Scaling, Raw, Normalized, L1)
	}
	if k.Activation == "" && k.Architecture == nil {
		return ErrNoActivation
	}
	return nil
}

// checkAgainst refuses what one of our own files contradicts.
func (k Known) checkAgainst(info fileInfo) error {
	activation := k.Activation
	if options, builtIn := OptionsOf(k.Architecture); builtIn {
		activation = options.Activation
	}
	switch {
	case k.Scaling != "" && k.scaling() != info.Scaling:
		return fmt.Errorf("gnn: the model was trained on %s features, not %s", info.Scaling, k.Scaling)
	case k.Layers != nil:
		return errors.New("gnn: the file gives the order of its layers itself: leave out Known.Layers")
	case info.Model != nil && activation != "" && activation != info.Model.Activation:
		return fmt.Errorf("gnn: the model was trained with %s, not %s", info.Model.Activation, activation)
	}
	return nil
}

// checkAgainstExport refuses what only a bare state dict needs.
func (k Known) checkAgainstExport() error {
	switch {
	case k.Architecture != nil && recordingOf(k.Architecture) == nil:
		return errors.New("gnn: the file holds a recording of its model: leave out Known.Architecture")
	case k.Activation != "":
		return errors.New("gnn: the file holds a recording of its model: leave out Known.Activation")
	}
	return nil
}
