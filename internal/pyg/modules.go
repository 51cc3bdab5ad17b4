package pyg

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/tensorfile"
)

func (t *translator) linear() value {
	x, w, bias := t.rows("input"), t.matrix(t.value("weight")), t.value("bias")
	if !x.shape.isMatrix() {
		y := t.contract(x, w, "ni,oi->no", w.shape[0])
		if bias.kind == none {
			return y
		}
		return t.add(y, bias)
	}
	scope := t.scopeOf(map[string]value{"weight": w, "bias": bias})
	return t.emit(Linear{scope, bias.kind != none}, x.kind, shape{rows, w.shape[0]}, x)
}

func (t *translator) matmul() value { return t.times(t.rows("input"), t.value("other")) }

// times returns x w.
func (t *translator) times(x, w value) value {
	if w.kind == weight && len(w.shape) == 1 {
		y := t.contract(x, w.reshaped(shape{w.shape[0], 1}), "ni,io->no", 1)
		return y.reshaped(y.shape.without(len(y.shape) - 1))
	}
	if t.matrix(w); !x.shape.isMatrix() || !w.tensor.Learned {
		return t.contract(x, w, "ni,io->no", w.shape[1])
	}
	return t.emit(Linear{Scope: t.transposed(w, w.shape[0])}, x.kind, shape{rows, w.shape[1]}, x)
}

// addmm translates beta input + alpha mat1 mat2.
func (t *translator) addmm() value {
	product := t.times(t.rows("mat1"), t.value("mat2"))
	return t.add(t.scaled(t.value("input"), t.float("beta", 1)), t.scaled(product, t.float("alpha", 1)))
}

// contract multiplies the last axis of x by a matrix, as the equation says.
func (t *translator) contract(x, w value, equation string, width int) value {
	last := t.axis(x.shape, -1)
	return t.function(x.shape.with(last, width), []value{x, w}, func(in []*graph.Node) *graph.Node {
		return graph.Einsum(equation, graph.Reshape(in[0], -1, x.shape[last]), in[1])
	})
}

func (t *translator) matrix(w value) value {
	if w.hasRows() {
		t.refuse("multiplies two tensors that both depend on the graph, which is not supported")
	}
	if w.kind != weight || len(w.shape) != 2 {
		t.refuse("is supported only with a matrix of weights")
	}
	return w
}

func (t *translator) embedding() value { return t.embed(t.value("input"), t.value("weight")) }

func (t *translator) embed(ids, table value) value {
	count, width := t.matrix(table).shape[0], table.shape[1]
	if ids.kind == nodeIDs {
		if count < t.Features {
			t.refuse("has %d rows, for %d nodes", count, t.Features)
		}
		// A graph without features has a one-hot row for each node, whose product with the table is the look-up.
		oneHot := t.emit(Features{}, onNodes, shape{rows, t.Features})
		return t.emit(Linear{Scope: t.transposed(table, t.Features)}, onNodes, shape{rows, width}, oneHot)
	}
	op := Embedding{t.scopeOf(map[string]value{"weight": table}), count}
	all := t.withRows(ids).reshaped(shape{rows, ids.shape.width()})
	var parts []value
	for column := range all.shape[1] {
		parts = append(parts, t.emit(op, ids.kind, shape{rows, width}, t.pick(all, 1, column)))
	}
	return t.join(parts, 1).reshaped(append(slices.Clone(ids.shape), width))
}

func (t *translator) batchNorm() value {
	x := t.rows("input")
	if t.flag("training") || !t.has("running_mean") || !t.has("running_var") {
		t.refuse("takes its statistics from the whole graph, which is not supported: it needs track_running_stats=True")
	}
	if !x.shape.isMatrix() || t.has("weight") != t.has("bias") {
		t.refuse("is supported only on a matrix, with both a weight and a bias or with neither")
	}
	scope := t.scopeOfArguments("running_mean", "running_var", "weight", "bias")
	return t.emit(BatchNorm{scope, t.epsilon(), t.float("momentum", 0.1), t.has("weight")}, x.kind, x.shape, x)
}

func (t *translator) layerNorm() value {
	x := t.rows("input")
	if len(t.list("normalized_shape")) != 1 || !x.shape.isMatrix() || t.has("bias") && !t.has("weight") {
		t.refuse("is supported only on each row of a matrix")
	}
	op := LayerNorm{t.scopeOfArguments("weight", "bias"), t.epsilon(), t.has("weight"), t.has("bias")}
	return t.emit(op, x.kind, x.shape, x)
}

// epsilon is never 0, which the layers would take for their default.
func (t *translator) epsilon() float64 { return max(t.float("eps", 1e-5), 1e-30) }

func (t *translator) dropout() value {
	x, rate := t.rows("input"), t.float("p", 0.5)
	if rate == 0 {
		return x
	}
	if t.flag("training") {
		t.refuse("stays on in eval mode, so the model's output is random: pass it training=self.training")
	}
	if !(rate > 0 && rate < 1) {
		return x // as in eval mode; nothing could be trained at that rate
	}
	y := t.emit(Dropout{rate}, x.kind, x.shape, x)
	y.isWeight = x.isWeight
	return y
}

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
	var scopes []string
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
		scopes = append(scopes, scope)
	}
	if scopes = slices.Compact(scopes); len(scopes) == 1 && scopes[0] != "" {
		return scopes[0]
	}
	scope := fmt.Sprint("step:", len(t.values))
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
