package gnn

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/gnnprobe/gnnprobe/internal/tensorfile"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// formatVersion numbers the layout of fileInfo.
const formatVersion = 1

// fileInfo is what the weights themselves cannot tell.
type fileInfo struct {
	Format   int      `json:"format"`
	Name     string   `json:"name"`
	Model    *Options `json:"model,omitempty"` // nil for a user's architecture
	Features int      `json:"features"`
	Classes  int      `json:"classes"`
	Scaling  Scaling  `json:"scaling"`

	ClassNames   []string `json:"class_names,omitempty"`
	FeatureNames []string `json:"feature_names,omitempty"`
}

// Encode writes the model as safetensors, under PyG's state_dict names.
func (m *Model) Encode(w io.Writer) error { return tensorfile.Encode(w, m.weights, m.info()) }

// Encode is Model.Encode with the names of the graph's classes and features,
// so that Open can refuse a graph that has them in another order.
func (b *Binding) Encode(w io.Writer) error {
	info := b.model.info()
	info.ClassNames, info.FeatureNames = b.graph.Classes(), b.graph.FeatureNames()
	return tensorfile.Encode(w, b.model.weights, info)
}

func (m *Model) info() fileInfo {
	info := fileInfo{Format: formatVersion, Name: Name(m.architecture), Features: m.features, Classes: m.classes, Scaling: m.scaling}
	if options, builtIn := OptionsOf(m.architecture); builtIn {
		info.Model = &options
	}
	return info
}

// Known supplies what a weight file leaves out. Where the file does say, a
// different value here is an error.
type Known struct {
	// Architecture is needed for a model that is not made of built-in layers.
	Architecture Architecture
	// Scaling is needed for a file that gnnprobe did not write.
	Scaling Scaling
	// Activation is needed for such a file too, unless its weights have just the
	// names and shapes of a GCN, a GAT or a SAGE. Then it defaults to that one's.
	Activation Activation
	// Layers names the layers from input to output. It is needed where neither
	// the numbers in their names nor their widths tell.
	Layers []string
}

// Decode reads one of Encode's files, or a state dict from safetensors or
// torch.save that is a stack of PyG's GCNConv, GATConv and SAGEConv. It runs no code.
func Decode(data []byte, known Known) (*Model, error) {
	m, _, err := decode(data, known, nil)
	return m, err
}

// Open is Decode and On together. It also reads PyTorch's weights for an
// architecture of your own, and refuses a graph whose classes or features are
// numbered otherwise than the model's. A graph without labels gets the names
// of the model's classes.
func Open(data []byte, known Known, g *graphs.Graph) (*Binding, error) {
	m, info, err := decode(data, known, g)
	if err != nil {
		return nil, err
	}
	b, err := m.On(g)
	if err = cmp.Or(err, info.checkNames(g)); err != nil {
		return nil, err
	}
	if len(g.Classes()) == 0 && len(info.ClassNames) == m.classes {
		b.graph = g.WithClasses(info.ClassNames)
	}
	return b, nil
}

// decode takes the sizes that it cannot find from g, which may be nil.
func decode(data []byte, known Known, g *graphs.Graph) (_ *Model, info fileInfo, _ error) {
	weights, ours, err := tensorfile.Decode(data, &info)
	if err != nil {
		return nil, info, fmt.Errorf("gnn: %w", err)
	}
	if !ours {
		mergeSharedMatrices(weights)
	}
	switch {
	case ours:
		err = info.check(known, len(weights))
	case known.Architecture == nil || g == nil:
		info, err = inferInfo(weights, known)
	case known.Scaling == "":
		err = ErrNoScaling
	default:
		info = fileInfo{Features: g.Features().Width(), Classes: len(g.Classes()), Scaling: known.Scaling}
	}
	if err != nil {
		return nil, info, err
	}
	a := known.Architecture
	if a == nil {
		if info.Model == nil {
			return nil, info, fmt.Errorf("gnn: the weights are for %q, which is not built in: give its architecture", info.Name)
		}
		if a, err = info.Model.Architecture(); err != nil {
			return nil, info, err
		}
	}
	m, err := New(a, info.Features, info.Classes, info.Scaling, weights)
	return m, info, err
}

func (info fileInfo) check(known Known, weights int) error {
	switch {
	case info.Format > formatVersion:
		return fmt.Errorf("gnn: the file has format %d, and needs a newer gnnprobe", info.Format)
	case known.Scaling != "" && known.Scaling != info.Scaling:
		return fmt.Errorf("gnn: the model was trained on %s features, not %s", info.Scaling, known.Scaling)
	case known.Layers != nil:
		return errors.New("gnn: the file gives the order of its layers itself")
	case info.Model == nil:
	case max(info.Model.Depth, len(info.Model.Layers)) > weights:
		return fmt.Errorf("gnn: the file's metadata claims more layers than its %d weights", weights)
	case known.Activation != "" && known.Activation != info.Model.Activation:
		return fmt.Errorf("gnn: the model was trained with %s, not %s", info.Model.Activation, known.Activation)
	}
	return nil
}

// checkNames refuses a graph on which the model's numbers would mean other things.
func (info fileInfo) checkNames(g *graphs.Graph) error {
	classes := g.Classes()
	if len(classes) < info.Classes && (len(info.ClassNames) < len(classes) || !slices.Equal(classes, info.ClassNames[:len(classes)])) {
		for i, name := range classes {
			if name != strconv.Itoa(i) {
				return fmt.Errorf("gnn: the model has %d classes and the graph %d, so it is not known which of them %q is", info.Classes, len(classes), name)
			}
		}
	}
	return cmp.Or(sameOrder("class", info.ClassNames, classes), sameOrder("feature", info.FeatureNames, g.FeatureNames()))
}

// sameOrder lets names pass that have all been changed, since those tell nothing.
func sameOrder(what string, trained, given []string) error {
	known := map[string]bool{}
	for _, name := range trained {
		known[strings.ToLower(name)] = true
	}
	if !slices.ContainsFunc(given, func(name string) bool { return known[strings.ToLower(name)] }) {
		return nil
	}
	for i := range min(len(trained), len(given)) {
		if !strings.EqualFold(trained[i], given[i]) {
			return fmt.Errorf("gnn: the model was trained with %q as %s %d, but the graph has %q there", trained[i], what, i, given[i])
		}
	}
	return nil
}
