package gnn

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Errors for what weights from PyG cannot tell, and Known does not either.
var (
	ErrNoScaling    = errors.New("gnn: the file does not say whether the model was trained on raw or normalized features, and a wrong guess would give wrong results")
	ErrNoActivation = errors.New("gnn: the file does not say which activation lies between the layers, and a wrong guess would give wrong results")
	ErrNoOrder      = errors.New("gnn: the layers' names and shapes do not tell their order")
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
	o, last := optionsFor(layers), layers[len(layers)-1]
	switch o.Activation = known.Activation; {
	case last.Heads > 1 && last.NoBias:
		return fileInfo{}, fmt.Errorf("gnn: layer %s has no bias to tell whether its heads are averaged: give the architecture", last.Name)
	case known.Scaling == "":
		return fileInfo{}, ErrNoScaling
	case known.Activation == "" && known.Architecture == nil && o.Layers != nil && len(layers) > 1:
		return fileInfo{}, ErrNoActivation
	}
	return fileInfo{Model: &o, Features: layers[0].inputs, Classes: last.Width, Scaling: known.Scaling}, nil
}

// foundLayer is a layer in a state dict.
type foundLayer struct {
	Conv
	inputs int
}

// weightName parts a weight's name into its layer's and its own.
var weightName = regexp.MustCompile(`^(?:(.*?)\.)??(lin\.weight|lin_l\.weight|lin_l\.bias|lin_r\.weight|att_src|att_dst|bias)$`)

// mergeSharedMatrices gives GATConv's matrix its present name. Earlier versions
// of PyG 2 save it twice, as lin_src and lin_dst.
func mergeSharedMatrices(weights map[string]Tensor) {
	for name, w := range maps.Clone(weights) {
		layer, found := strings.CutSuffix(name, "lin_src.weight")
		if _, taken := weights[layer+"lin.weight"]; found && !taken && slices.Equal(w.Data, weights[layer+"lin_dst.weight"].Data) {
			weights[layer+"lin.weight"] = w
			delete(weights, name)
			delete(weights, layer+"lin_dst.weight")
		}
	}
}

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
		return nil, fmt.Errorf("gnn: the weights %q are not those of a GCNConv, a GATConv or a SAGEConv: for any other model, give its architecture",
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

func namesOf(layers []foundLayer) (names []string) {
	for _, l := range layers {
		names = append(names, l.Name)
	}
	return names
}

func inGivenOrder(layers []foundLayer, order []string) ([]foundLayer, error) {
	if !slices.Equal(namesOf(layers), slices.Sorted(slices.Values(order))) {
		return nil, fmt.Errorf("gnn: the file has the layers %q, not %q", namesOf(layers), order)
	}
	slices.SortFunc(layers, func(a, b foundLayer) int { return slices.Index(order, a.Name) - slices.Index(order, b.Name) })
	return layers, nil
}

var lastNumber = regexp.MustCompile(`(\d{1,9})\D*$`)

// numbered parts a name such as convs.10 into its number and the rest.
func numbered(name string) (series string, number int) {
	at := lastNumber.FindStringSubmatchIndex(name)
	if at == nil {
		return name, 0
	}
	number, _ = strconv.Atoi(name[at[2]:at[3]])
	return name[:at[2]] + "#" + name[at[3]:], number
}

// inOnlyOrder returns the one order in which each layer takes the width that
// the one before gives, and layers named by number keep to their numbers. A
// file's own order says nothing: safetensors sorts by name.
func inOnlyOrder(layers []foundLayer) ([]foundLayer, error) {
	bySeries := map[string][]foundLayer{}
	for _, l := range layers {
		series, _ := numbered(l.Name)
		bySeries[series] = append(bySeries[series], l)
	}
	queues := slices.Collect(maps.Values(bySeries))
	for _, queue := range queues {
		slices.SortStableFunc(queue, func(a, b foundLayer) int {
			_, x := numbered(a.Name)
			_, y := numbered(b.Name)
			return x - y
		})
	}
	var (
		orders [][]foundLayer
		extend func(order []foundLayer)
		tries  = 100_000 // many layers of one width have too many orders to try
	)
	extend = func(order []foundLayer) {
		if len(order) == len(layers) {
			orders = append(orders, slices.Clone(order))
		}
		for i, queue := range queues {
			if tries--; tries > 0 && len(orders) < 2 && len(queue) > 0 && (len(order) == 0 || queue[0].inputs == order[len(order)-1].Width) {
				queues[i] = queue[1:]
				extend(append(order, queue[0]))
				queues[i] = queue
			}
		}
	}
	switch extend(nil); {
	case len(orders) > 1 || tries <= 0:
		return nil, fmt.Errorf("%w, among %q", ErrNoOrder, namesOf(layers))
	case len(orders) == 0:
		return nil, fmt.Errorf("gnn: the layers %q are no plain stack: their widths do not follow one from another", namesOf(layers))
	}
	return orders[0], nil
}

// optionsFor describes the layers as a GCN, a GAT or a SAGE if they are just
// that, names included, and else as Convs.
func optionsFor(layers []foundLayer) Options {
	first, last := layers[0].Conv, len(layers)-1
	o := Options{Kind: first.Kind, Depth: len(layers), Hidden: first.Width / cmp.Or(first.Heads, 1), Heads: first.Heads}
	var convs, plain []Conv
	for i, l := range layers {
		convs, plain = append(convs, l.Conv), append(plain, Conv{Name: layerName(i), Kind: o.Kind, Width: first.Width, Heads: o.Heads})
	}
	plain[last].Width, plain[last].Heads = convs[last].Width, min(o.Heads, 1)
	if slices.Equal(convs, plain) {
		return o
	}
	return Options{Kind: convsKind, Layers: convs}
}
