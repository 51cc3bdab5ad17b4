package gnn

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/gnnprobe/gnnprobe/internal/pyg"
	"github.com/gnnprobe/gnnprobe/internal/tensorfile"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// latestFormat numbers the layout of fileInfo. A file gets the lowest format
// whose readers understand all of it.
const latestFormat = 2

// fileInfo is what the weights themselves cannot tell.
type fileInfo struct {
	Format   int      `json:"format"`
	Name     string   `json:"name"`
	Model    *Options `json:"model,omitempty"` // nil for a user's architecture
	Features int      `json:"features"`
	Classes  int      `json:"classes"`
	Scaling  Scaling  `json:"scaling"`
	names

	// These need format 2, as does a Conv that is Paired.
	SingleLogit bool           `json:"single_logit,omitempty"`
	Doubts      doubts         `json:"undeclared,omitzero"`
	Reading     graphs.Reading `json:"reading,omitzero"`
	Attributes  int            `json:"edge_attributes,omitempty"`

	// Sealed is the recording of a model from gnnprobe.export. Retrained says that
	// the weights are no longer the exported ones.
	pyg.Sealed
	Retrained bool `json:"retrained,omitempty"`
}

func (info fileInfo) shape() Shape {
	return Shape{info.Features, info.Classes, info.Reading, info.Attributes}
}

// Encode writes the model as safetensors, under PyG's state_dict names.
func (m *Model) Encode(w io.Writer) error { return m.encode(w, m.names) }

// Encode is Model.Encode with the names of the graph's classes and features,
// which another program's weights lack.
func (b *Binding) Encode(w io.Writer) error { return b.model.encode(w, namesIn(b.Graph())) }

func (m *Model) encode(w io.Writer, n names) error {
	info, weights := m.info(), m.weights
	info.names = n
	if r := recordingOf(m.architecture); r != nil {
		info.Format, info.Sealed = 2, r.sealed
		weights, info.Retrained = r.saved(m)
	}
	return tensorfile.Encode(w, weights, info)
}

func (m *Model) info() fileInfo {
	info := fileInfo{
		Format: 1, Name: Name(m.architecture), Features: m.shape.Features, Classes: m.shape.Classes,
		Scaling: m.scaling, Doubts: m.doubts,
		Reading: m.shape.Reading, Attributes: m.shape.Attributes,
	}
	_, info.SingleLogit = withoutSingleLogit(m.architecture)
	options, builtIn := OptionsOf(m.architecture)
	if builtIn {
		info.Model = &options
	}
	paired := slices.ContainsFunc(options.Layers, func(c Conv) bool { return c.Paired })
	if paired || info.SingleLogit || info.Doubts != (doubts{}) || !info.Reading.Cleans() {
		info.Format = 2
	}
	return info
}

// Decode reads a file from Encode or from gnnprobe.export, or a state dict from
// safetensors or torch.save that is a stack of PyG's GCNConv, GATConv and SAGEConv.
// It runs no code. An export is refused unless it gives the answers that PyG stored in it.
func Decode(data []byte, known Known) (*Model, error) { return decode(data, known, nil) }

// Open is Decode and On together. It also reads PyTorch's weights for an
// architecture of your own, which takes its sizes from the graph. A state dict
// is run on the graph as g reads it, and an export is checked against PyG's
// output on g, if g is the graph that was exported with it.
func Open(data []byte, known Known, g *graphs.Graph) (*Binding, error) {
	m, err := decode(data, known, g)
	if err != nil {
		return nil, err
	}
	b, err := m.On(g)
	if err != nil {
		return nil, err
	}
	if err := b.checkOutput(g); err != nil {
		return nil, err
	}
	return b, nil
}

// decode takes the sizes that it cannot find from g, which may be nil.
func decode(data []byte, known Known, g *graphs.Graph) (*Model, error) {
	if err := known.check(); err != nil {
		return nil, err
	}
	var info fileInfo
	weights, ours, err := tensorfile.Decode(data, &info)
	if err != nil {
		return nil, fmt.Errorf("gnn: %w", err)
	}
	switch {
	case info.Format > latestFormat:
		err = fmt.Errorf("gnn: the file has format %d, and needs a newer gnnprobe", info.Format)
	case info.Recording != nil:
		return decodeExport(info, weights, known)
	case ours:
		err = cmp.Or(info.check(len(weights)), known.checkAgainst(info))
	default:
		info, weights, err = readStateDict(weights, known, g)
	}
	if err != nil {
		return nil, err
	}
	a, err := info.architecture(known.Architecture)
	if err != nil {
		return nil, err
	}
	m, err := New(a, info.shape(), info.Scaling, weights)
	if err != nil {
		return nil, err
	}
	m.names, m.doubts = info.names, info.Doubts.after(known)
	return m, nil
}

// architecture returns the given one, or else the file's.
func (info fileInfo) architecture(given Architecture) (a Architecture, err error) {
	if a, _ = withoutSingleLogit(given); a == nil {
		if info.Model == nil {
			return nil, fmt.Errorf("gnn: the weights are for %q, which is not built in: give its architecture", info.Name)
		}
		a, err = info.Model.Architecture()
	}
	if info.SingleLogit {
		a = singleLogit{a}
	}
	return a, err
}

func (info fileInfo) check(weights int) error {
	switch {
	case info.Model != nil && max(info.Model.Depth, len(info.Model.Layers)) > weights:
		return fmt.Errorf("gnn: the file's metadata claims more layers than its %d weights", weights)
	case len(info.ClassNames) > info.Classes || info.FeatureNames != nil && len(info.FeatureNames) != info.Features:
		return fmt.Errorf("gnn: the file's metadata has %d and %d names, for %d classes and %d features",
			len(info.ClassNames), len(info.FeatureNames), info.Classes, info.Features)
	}
	return nil
}
