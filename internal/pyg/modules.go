package pyg

import (
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/device"
)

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

// rmsNorm is x / sqrt(mean(x²) + eps), times any weight.
func (t *translator) rmsNorm() value {
	const float32Epsilon = 0x1p-23 // torch's default
	x, eps := t.rows("input"), t.float("eps", float32Epsilon)
	if len(t.list("normalized_shape")) != 1 {
		t.refuse("is supported only along one axis")
	}
	last := t.axis(x.shape, -1)
	y := t.mapped(x, func(x *graph.Node) *graph.Node {
		return graph.Mul(x, graph.Rsqrt(graph.AddScalar(graph.ReduceAndKeep(graph.Square(x), graph.ReduceMean, last), eps)))
	})
	if t.has("weight") {
		return t.mul(y, t.value("weight"))
	}
	return y
}

// gruCell is torch's, with the gates r and z and the candidate n:
//
//	r, z = sigmoid(W x + U h),  n = tanh(W x + r (U h)),  h' = n + z (h - n)
func (t *translator) gruCell() value {
	h := t.rows("hx")
	fromInput := t.affine(t.rows("input"), t.value("w_ih"), t.value("b_ih"))
	fromState := t.affine(h, t.value("w_hh"), t.value("b_hh"))
	width := h.shape.width()
	return t.function(h.shape, []value{fromInput, fromState, h}, func(in []*graph.Node) *graph.Node {
		part := func(of, i int) *graph.Node { return graph.SliceAxis(in[of], 1, graph.AxisRange(i*width, (i+1)*width)) }
		r, z := graph.Sigmoid(graph.Add(part(0, 0), part(1, 0))), graph.Sigmoid(graph.Add(part(0, 1), part(1, 1)))
		n := graph.Tanh(graph.Add(part(0, 2), graph.Mul(r, part(1, 2))))
		return graph.Add(n, graph.Mul(z, graph.Sub(in[2], n)))
	})
}

func (t *translator) oneHot() value {
	x, count := t.rows("input"), t.int("num_classes", -1)
	if count < 1 {
		t.refuse("takes its width from the graph, which is not supported: give num_classes")
	}
	return t.function(append(slices.Clone(x.shape), count), []value{x}, func(in []*graph.Node) *graph.Node {
		classes := graph.Iota(in[0].Graph(), device.Shape(1, count), 1)
		return ops.Indicator(graph.Equal(graph.Reshape(in[0], -1, 1), classes))
	})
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
