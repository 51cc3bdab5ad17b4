package gnn

import (
	"cmp"
	"maps"
	"slices"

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
		mayBeOld := !isFromPyG2(saved)
		weights = withPresentNames(saved, func(prefix string) bool { return mayBeOld && isOldGCN(saved, prefix) })
		info, err = inferInfo(weights, known)
	}
	info.Scaling = known.scaling()
	info.Doubts = doubts{Graph: true, Scaling: known.Scaling == Normalized}
	return info, weights, cmp.Or(err, known.checkComplete())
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
		b, err := describe(a, Shape{Features: info.Features, Classes: outputs})
		if err == nil {
			weights := saved
			if b.checkWeights(saved) != nil {
				weights = withPresentNames(saved, func(prefix string) bool { return b.asksFor(prefix + "lin.weight") })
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
