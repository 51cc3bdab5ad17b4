package pyg

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/gnnprobe/gnnprobe/internal/tensorfile"
)

// Conv is a layer in a state dict: a GCNConv, a GATConv or a SAGEConv.
type Conv struct {
	Name, Kind    string // gcn, gat or sage
	Inputs, Width int
	// Heads, Average (concat=False) and Paired (a pair of in_channels) are a GATConv's.
	Heads           int
	Average, Paired bool
	NoBias, NoRoot  bool
}

// Stack reads a chain of layers off the names and shapes of a state dict's
// weights. The order is the given one or, if that is nil, the only one that fits.
// It also returns the weights under PyG's present names.
func Stack(saved map[string]tensorfile.Tensor, order []string) ([]Conv, map[string]tensorfile.Tensor, error) {
	mayBeOld := !isFromPyG2(saved)
	weights := WithPresentNames(saved, func(prefix string) bool { return mayBeOld && isOldGCN(saved, prefix) })
	layers, err := findLayers(weights)
	if err != nil {
		return nil, nil, err
	}
	if order != nil {
		layers, err = inGivenOrder(layers, order)
	} else {
		layers, err = inOnlyOrder(layers)
	}
	if err != nil {
		return nil, nil, err
	}
	if last := layers[len(layers)-1]; last.Heads > 1 && last.NoBias {
		return nil, nil, fmt.Errorf("layer %s has no bias to tell whether its heads are averaged: %s", last.Name, UseExport)
	}
	return layers, weights, nil
}

// UseExport is the way out of whatever a state dict cannot tell.
const UseExport = "save the model with gnnprobe.export in Python"

// weightName parts a weight's name into its layer's and its own.
var weightName = regexp.MustCompile(`^(?:(.*?)\.)??(lin(?:_l|_r|_src|_dst)?\.weight|lin_l\.bias|att_src|att_dst|bias)$`)

// findLayers refuses every weight that is not one of a layer's.
func findLayers(weights map[string]tensorfile.Tensor) (layers []Conv, _ error) {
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
		return nil, fmt.Errorf("the weights %q are not those of a GCNConv, a GATConv or a SAGEConv "+
			"of PyG 1.6 or later: %s, or give its architecture in Go",
			slices.Sorted(maps.Keys(strange)), UseExport)
	}
	return layers, nil
}

// recognise tells a layer from its weights' shapes. The model checks them in full.
func recognise(name string, shapes map[string][]int) (_ Conv, found bool) {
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
		return Conv{}, false
	}
	c.Width, c.Inputs, c.NoBias = matrix[0], matrix[1], bias == nil
	if att := shapes["att_src"]; len(att) == 3 {
		c.Kind, c.Heads = "gat", att[1]
		if c.Heads > 1 && slices.Equal(bias, att[2:]) {
			c.Width, c.Average = att[2], true
		}
	}
	return c, true
}
