package gnn

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/gnnprobe/gnnprobe/internal/pyg"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// readStateDict describes another program's weights as one of our files would,
// and returns them under PyG's present names. g may be nil.
func readStateDict(saved map[string]Tensor, known Known, g *graphs.Graph) (fileInfo, map[string]Tensor, error) {
	var (
		info    fileInfo
		weights map[string]Tensor
		err     error
	)
	if known.Architecture != nil && g != nil {
		info, weights, err = fitArchitecture(saved, known.Architecture, g)
	} else {
		info, weights, err = inferStack(saved, known)
	}
	if g != nil {
		info.Reading, info.Attributes = g.Reading(), g.NumAttributes()
	}
	info.Scaling = known.scaling()
	info.Doubts = doubts{Graph: true, Scaling: known.Scaling == Normalized}
	return info, weights, cmp.Or(err, known.checkComplete())
}

// inferStack reads the architecture off the names and shapes of PyG's weights.
func inferStack(saved map[string]Tensor, known Known) (fileInfo, map[string]Tensor, error) {
	found, weights, err := pyg.Stack(saved, known.Layers)
	if errors.Is(err, ErrNoOrder) {
		return fileInfo{}, nil, fmt.Errorf("gnn: %w: give Known.Layers, from input to output", err)
	} else if err != nil {
		return fileInfo{}, nil, fmt.Errorf("gnn: %w", err)
	}
	var layers []Conv
	for _, l := range found {
		layers = append(layers, Conv{
			Name: l.Name, Kind: l.Kind, Width: l.Width, Heads: l.Heads,
			Average: l.Average, Paired: l.Paired, NoBias: l.NoBias, NoRoot: l.NoRoot,
		})
	}
	o := optionsFor(layers)
	o.Activation = known.Activation
	return fileInfo{Model: &o, Features: found[0].Inputs}.withOutputs(found[len(found)-1].Width), weights, nil
}

// optionsFor describes the layers as a GCN, a GAT or a SAGE if they are just
// that, names included, and else as Convs.
func optionsFor(layers []Conv) Options {
	first, last := layers[0], len(layers)-1
	o := Options{Kind: first.Kind, Depth: len(layers), Hidden: first.Width / cmp.Or(first.Heads, 1), Heads: first.Heads}
	var plain []Conv
	for i := range layers {
		plain = append(plain, Conv{Name: Stack{}.layerName(i), Kind: o.Kind, Width: first.Width, Heads: o.Heads})
	}
	plain[last].Width, plain[last].Heads = layers[last].Width, min(o.Heads, 1)
	if slices.Equal(layers, plain) {
		return o
	}
	return Options{Kind: convsKind, Layers: layers}
}

// fitArchitecture finds how many outputs a has with these weights. It need not
// be the graph's number of classes: a graph may lack some, or have no labels.
func fitArchitecture(saved map[string]Tensor, a Architecture, g *graphs.Graph) (fileInfo, map[string]Tensor, error) {
	sizes := map[int]bool{}
	for _, w := range saved {
		for _, n := range w.Dims {
			sizes[n] = true
		}
	}
	info := fileInfo{Features: g.Features().Width()}
	var firstErr error
	for _, outputs := range append([]int{max(len(g.Classes()), 1)}, slices.Sorted(maps.Keys(sizes))...) {
		b, err := describe(a, Shape{info.Features, outputs, g.Reading(), g.NumAttributes()})
		if err == nil {
			weights := saved
			if b.checkWeights(saved) != nil {
				weights = pyg.WithPresentNames(saved, func(prefix string) bool { return b.asksFor(prefix + "lin.weight") })
			}
			if err = b.checkWeights(weights); err == nil {
				return info.withOutputs(outputs), weights, nil
			}
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return info, nil, firstErr
}

// withOutputs sets the classes. One output stands for two.
func (info fileInfo) withOutputs(outputs int) fileInfo {
	info.Classes, info.SingleLogit = max(outputs, 2), outputs == 1
	return info
}
