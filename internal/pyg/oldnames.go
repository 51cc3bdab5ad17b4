package pyg

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/gnnprobe/gnnprobe/internal/tensorfile"
)

// WithPresentNames gives the weights of PyG's earlier versions their present
// names and shapes. SAGEConv's have not changed since PyG 1.6.
//
// isGCN decides whether a layer with a plain "weight" is a GCNConv of PyG 1.
func WithPresentNames(weights map[string]tensorfile.Tensor, isGCN func(prefix string) bool) map[string]tensorfile.Tensor {
	present := maps.Clone(weights)
	for name, w := range weights {
		dot := strings.LastIndex(name, ".") + 1
		layer := layerWeights{present, name[:dot]}
		switch name[dot:] {
		case "weight": // GCNConv before 2.0, as inputs x outputs
			if len(w.Dims) == 2 && isGCN(layer.prefix) && layer.rename("weight", "lin.weight") {
				present[layer.prefix+"lin.weight"] = transposed(w)
			}
		case "att_l": // GATConv before 2.0
			if layer.mergeMatrices("lin_l.weight", "lin_r.weight") {
				layer.rename("att_l", "att_src")
				layer.rename("att_r", "att_dst")
			}
		case "att_src": // GATConv before 2.5
			layer.mergeMatrices("lin_src.weight", "lin_dst.weight")
		}
	}
	return present
}

// layerWeights are those of a state dict whose names start with prefix.
type layerWeights struct {
	all    map[string]tensorfile.Tensor
	prefix string // with its dot
}

// rename reports false, and does nothing, if from is missing or to is taken.
func (l layerWeights) rename(from, to string) bool {
	w, found := l.all[l.prefix+from]
	if _, taken := l.all[l.prefix+to]; taken || !found {
		return false
	}
	l.all[l.prefix+to] = w
	delete(l.all, l.prefix+from)
	return true
}

// mergeMatrices finds a GATConv's one matrix. Earlier versions save it twice, or
// beside a lazy one for targets that they never fill in.
func (l layerWeights) mergeMatrices(source, target string) bool {
	second, found := l.all[l.prefix+target]
	if found && !slices.Equal(second.Data, l.all[l.prefix+source].Data) || !l.rename(source, "lin.weight") {
		return false
	}
	delete(l.all, l.prefix+target)
	return true
}

var convolutionName = regexp.MustCompile(`(?i)^(gcn?|(g|gcn|graph)?_?conv)(s|_?layers?)?_?(\d*|in|out|first|last|hidden)$`)

// isFromPyG2 reports whether a state dict has a name that PyG 1's layers lack.
func isFromPyG2(weights map[string]tensorfile.Tensor) bool {
	for name := range weights {
		if strings.HasSuffix(name, "lin.weight") || strings.HasSuffix(name, "att_src") {
			return true
		}
	}
	return false
}

// isOldGCN tells PyG 1's GCNConv from a torch.nn.Linear, which has the same names
// but a matrix of outputs x inputs. The bias's length shows which it is. For a
// square matrix, or without a bias, the layer's own name has to say so.
func isOldGCN(weights map[string]tensorfile.Tensor, prefix string) bool {
	dims := weights[prefix+"weight"].Dims
	if bias, found := weights[prefix+"bias"]; found && dims[0] != dims[1] {
		return len(bias.Data) == dims[1]
	}
	scopes := strings.Split(strings.TrimSuffix(prefix, "."), ".")
	own := scopes[len(scopes)-1]
	if len(scopes) > 1 && strings.Trim(own, "0123456789") == "" {
		own = scopes[len(scopes)-2] // a ModuleList's, as in convs.0
	}
	return convolutionName.MatchString(own)
}

func transposed(w tensorfile.Tensor) tensorfile.Tensor {
	rows, columns := w.Dims[0], w.Dims[1]
	data := make([]float32, len(w.Data))
	for i, x := range w.Data {
		data[i%columns*rows+i/columns] = x
	}
	return tensorfile.Tensor{Dims: []int{columns, rows}, Data: data}
}
