package gnn

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// inferInfo reads the architecture off the names and shapes of PyG's weights.
func inferInfo(weights map[string]Tensor, known Known) (fileInfo, error) {
	layers, err := findLayers(weights)
	if err != nil {
		return fileInfo{}, err
	}
	if known.Layers != nil {
		layers, err = inGivenOrder(layers, known.Layers)
	} else {
		layers, err = inOnlyOrder(layers)
	}
	if err != nil {
		return fileInfo{}, err
	}
	last := layers[len(layers)-1]
	if last.Heads > 1 && last.NoBias {
		return fileInfo{}, fmt.Errorf("gnn: layer %s has no bias to tell whether its heads are averaged: give the architecture", last.Name)
	}
	o := optionsFor(layers)
	o.Activation = known.Activation
	return fileInfo{Model: &o, Features: layers[0].inputs}.withOutputs(last.Width), nil
}

// foundLayer is a layer in a state dict.
type foundLayer struct {
	Conv
	inputs int
}

// weightName parts a weight's name into its layer's and its own.
var weightName = regexp.MustCompile(`^(?:(.*?)\.)??(lin(?:_l|_r|_src|_dst)?\.weight|lin_l\.bias|att_src|att_dst|bias)$`)

// findLayers refuses every weight that is not one of a layer's.
func findLayers(weights map[string]Tensor) (layers []foundLayer, _ error) {
	shapes := map[string]map[string][]int{}
	for name, w := range weights {
		if parts := weightName.FindStringSubmatch(name); parts != nil {
			if shapes[parts[1]] == nil {
				shapes[parts[1]] = map[string][]int{}
			}
			shapes[parts[1]][parts[2]] = w.Dims
		}
	}
	strange := maps.Clone(weights)
	names := slices.Sorted(maps.Keys(shapes))
	for i, name := range names {
		// The lin.weight of a module that holds layers is a Linear beside them.
		holdsLayers := i+1 < len(names) && (name == "" || strings.HasPrefix(names[i+1], name+"."))
		if layer, found := recognise(name, shapes[name]); found && !holdsLayers {
			layers = append(layers, layer)
			for own := range shapes[name] {
				delete(strange, strings.TrimPrefix(name+"."+own, "."))
			}
		}
	}
	if len(strange) > 0 || len(layers) == 0 {
		return nil, fmt.Errorf("gnn: the weights %q are not those of a GCNConv, a GATConv or a SAGEConv "+
			"of PyG 1.6 or later: for any other model, give its architecture in Go",
			slices.Sorted(maps.Keys(strange)))
	}
	return layers, nil
}

// recognise tells a layer from its weights' shapes. New checks them in full.
func recognise(name string, shapes map[string][]int) (_ foundLayer, found bool) {
	c := Conv{Name: name, Kind: "gcn"}
	matrix, bias := shapes["lin.weight"], shapes["bias"]
	if shapes["lin_l.weight"] != nil {
		c.Kind, c.NoRoot = "sage", shapes["lin_r.weight"] == nil
		matrix, bias = shapes["lin_l.weight"], shapes["lin_l.bias"]
	}
	if shapes["lin_dst.weight"] != nil && shapes["att_src"] != nil {
		c.Paired, matrix = true, shapes["lin_src.weight"]
	}
	if len(matrix) != 2 {
		return foundLayer{}, false
	}
	c.Width, c.NoBias = matrix[0], bias == nil
	if att := shapes["att_src"]; len(att) == 3 {
		c.Kind, c.Heads = "gat", att[1]
		if c.Heads > 1 && slices.Equal(bias, att[2:]) {
			c.Width, c.Average = att[2], true
		}
	}
	return foundLayer{c, matrix[1]}, true
}

// optionsFor describes the layers as a GCN, a GAT or a SAGE if they are just
// that, names included, and else as Convs.
func optionsFor(layers []foundLayer) Options {
	first, last := layers[0].Conv, len(layers)-1
	o := Options{Kind: first.Kind, Depth: len(layers), Hidden: first.Width / cmp.Or(first.Heads, 1), Heads: first.Heads}
	var convs, plain []Conv
	for i, l := range layers {
		convs, plain = append(convs, l.Conv), append(plain, Conv{Name: Stack{}.layerName(i), Kind: o.Kind, Width: first.Width, Heads: o.Heads})
	}
	plain[last].Width, plain[last].Heads = convs[last].Width, min(o.Heads, 1)
	if slices.Equal(convs, plain) {
		return o
	}
	return Options{Kind: convsKind, Layers: convs}
}
