package main

import (
	"errors"
	"io"
	"slices"
	"strconv"

	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/core/tensors/numpy"

	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// This file writes results as NumPy arrays, in the form that PyG takes.

func isNPZ(path string) bool { return endsIn(path, ".npz") }

// checkArrays refuses arrays for a graph whose nodes or edges the user knows by other numbers.
func (f dataFlags) checkArrays(out string, g *graphs.Graph) error {
	if !isNPZ(out) {
		return nil
	}
	renumbered := f.LargestComponent
	for v := range g.NumNodes() {
		renumbered = renumbered || g.ID(v) != strconv.Itoa(v)
	}
	if renumbered {
		return errors.New("an .npz file knows nodes by their numbers, so it needs the whole graph, " +
			"with the ids 0, 1, 2 and so on: let --out end in .csv")
	}
	return nil
}

func vector[T int64 | float32](values []T) *tensors.Tensor {
	return tensors.FromFlatDataAndDimensions(values, len(values))
}

func edgeIndex(sources, targets []int64) *tensors.Tensor {
	return tensors.FromFlatDataAndDimensions(append(sources, targets...), 2, len(targets))
}

// writeMaskArrays writes the masks as weights from 0 to 1 on edges. Masks of links also keep their own signed rows.
func writeMaskArrays(w io.Writer, masks *explain.Masks, g *graphs.Graph, p *gnn.Prediction) error {
	var nodes, places, predicted []int64
	ofEdges, listed := masks.OfEdges(g), !g.Reading().Cleans() // cleaning merges the list's entries
	for _, mask := range ofEdges.Nodes {
		nodes = append(nodes, int64(mask.Node))
		for _, e := range mask.Edges {
			if listed {
				places = append(places, int64(g.Listed(g.EdgeID(e.InGraph()))))
			}
		}
	}
	for _, class := range p.Labels() {
		predicted = append(predicted, int64(class))
	}
	arrays := map[string]*tensors.Tensor{"node": vector(nodes), "predicted": vector(predicted)}
	arrays["ptr"], arrays["edge_index"], arrays["weight"] = joinMasks(ofEdges)
	if listed {
		arrays["edge"] = vector(places)
	}
	if masks.Nodes[0].ByLink {
		arrays["link_ptr"], arrays["link_index"], arrays["link_weight"] = joinMasks(masks)
	}
	return numpy.ToNpzWriter(arrays, w)
}

// joinMasks lists the masks one after another. That of the i-th node is at ptr[i]:ptr[i+1].
func joinMasks(masks *explain.Masks) (ptr, index, weight *tensors.Tensor) {
	var sources, targets []int64
	var weights []float32
	ends := []int64{0}
	for _, mask := range masks.Nodes {
		for _, e := range mask.Edges {
			sources, targets = append(sources, int64(e.Source)), append(targets, int64(e.Target))
			weights = append(weights, e.Weight)
		}
		ends = append(ends, int64(len(weights)))
	}
	return vector(ends), edgeIndex(sources, targets), vector(weights)
}

// writeEditedArrays writes the edges that are left in their order, and then the inserted ones.
func writeEditedArrays(w io.Writer, g *graphs.Graph, flips graphs.Flips) error {
	g, err := g.Apply(flips)
	if err != nil {
		return err
	}
	var sources, targets []int64
	var weights, attributes []float32
	edges := g.Edges()
	for _, id := range inListedOrder(g) {
		sources, targets = append(sources, int64(edges[id].Source)), append(targets, int64(edges[id].Target))
		weights, attributes = append(weights, g.Weight(id)), g.AppendAttributes(attributes, id)
	}
	arrays := map[string]*tensors.Tensor{"edge_index": edgeIndex(sources, targets)}
	if g.Reading().Weighted {
		arrays["edge_weight"] = vector(weights)
	}
	if g.Reading().Attributed {
		arrays["edge_attr"] = tensors.FromFlatDataAndDimensions(attributes, len(edges), g.NumAttributes())
	}
	return numpy.ToNpzWriter(arrays, w)
}

// inListedOrder returns the edges' ids in the order of the user's list, if the graph keeps to that.
func inListedOrder(g *graphs.Graph) []int {
	ids := make([]int, g.NumEdges())
	for id := range ids {
		ids[id] = id
	}
	if !g.Reading().Cleans() {
		slices.SortStableFunc(ids, func(a, b int) int { return g.Listed(a) - g.Listed(b) })
	}
	return ids
}
