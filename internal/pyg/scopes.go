package pyg

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gnnprobe/gnnprobe/internal/tensorfile"
)

// This file gives weights the names and the shapes in which the layers ask for them.

func (t *translator) scopeOfArguments(names ...string) string {
	weights := map[string]value{}
	for _, name := range names {
		weights[name] = t.value(name)
	}
	return t.scopeOf(weights)
}

// scopeOf returns a scope in which the weights have the given names. That is
// their module's; any that belong to no module are put into a new one.
func (t *translator) scopeOf(weights map[string]value) string {
	var scopes, names []string
	for own, w := range weights {
		if w.kind == none {
			continue
		}
		if w.kind != weight {
			t.refuse("is supported only with weights that do not depend on the graph")
		}
		scope, found := strings.CutSuffix(w.tensor.Name, "."+own)
		if !found {
			scope = ""
		}
		scopes, names = append(scopes, scope), append(names, own+"="+w.tensor.Name)
	}
	if scopes = slices.Compact(scopes); len(scopes) == 1 && scopes[0] != "" {
		return scopes[0]
	}
	slices.Sort(names)
	scope := "(" + strings.Join(names, ", ") + ")"
	for own, w := range weights {
		if w.kind == weight {
			t.keep(scope+"."+own, func() tensorfile.Tensor { return t.Weights[w.tensor.Name] })
		}
	}
	return scope
}

// transposed returns the scope of a Linear that multiplies by the first rows of w, which is [inputs, outputs].
func (t *translator) transposed(w value, inputs int) string {
	scope := w.tensor.Name + ":transposed"
	t.keep(scope+".weight", func() tensorfile.Tensor {
		data := t.Weights[w.tensor.Name].Data[:inputs*w.shape[1]]
		return transposed(tensorfile.Tensor{Dims: []int{inputs, w.shape[1]}, Data: data})
	})
	return scope
}

// derived returns a weight times a number, as a weight of its own.
func (t *translator) derived(w value, factor float64) value {
	original := t.Weights[w.tensor.Name]
	if t.numbers += len(original.Data); t.numbers > maxNumbers {
		t.refuse("makes the model too large")
	}
	w.tensor.Name = fmt.Sprint(w.tensor.Name, ":times ", factor)
	t.keep(w.tensor.Name, func() tensorfile.Tensor {
		data := slices.Clone(original.Data)
		for i := range data {
			data[i] *= float32(factor)
		}
		return tensorfile.Tensor{Dims: original.Dims, Data: data}
	})
	return w
}

// keep adds a weight, unless an earlier step did, or the file has it because the model was retrained.
func (t *translator) keep(name string, compute func() tensorfile.Tensor) {
	if _, found := t.Weights[name]; !found {
		t.Weights[name] = compute()
	}
}
