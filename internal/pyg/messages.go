package pyg

import (
	"cmp"
	"slices"

	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gomlx/gomlx/core/graph"
)

// endOf returns edge_index[row].
func endOf(list value, row int) value {
	return value{kind: edgeEnd, loops: list.loops, target: row%2 != 0}
}

func (t *translator) edgeList() value {
	list := t.value("edge_index")
	if list.kind != edgeList {
		t.refuse("must get the edge_index that forward was given")
	}
	return list
}

// edgeListFor is edgeList for one of PyG's layers, which may replace all self-loops with its own.
func (t *translator) edgeListFor(replacesLoops bool) value {
	list := t.edgeList()
	if replacesLoops && list.loops == BothLoops {
		list.loops = NewLoops
	}
	return t.withOneLoop(list)
}

// targets returns the argument index, which must be edge_index[1].
func (t *translator) targets() value {
	index := t.value("index")
	if index.kind != edgeEnd {
		t.refuseMixing()
	}
	if !index.target {
		t.refuseFlow()
	}
	return index
}

func (t *translator) refuseFlow() {
	t.refuse("sends messages against the edges, which is not supported: flip edge_index, and keep the default flow")
}

// messages returns an argument that must have a row for each edge.
func (t *translator) messages(name string) value {
	v := t.rows(name)
	if v.kind != onEdges {
		t.refuseMixing()
	}
	return v
}

// reductions has PyG's names for them: as an option, and as a class.
var reductions = map[string]Reduction{
	"sum": "sum", "add": "sum", "SumAggregation": "sum",
	"mean": "mean", "MeanAggregation": "mean",
	"max": "max", "amax": "max", "MaxAggregation": "max",
}

// aggregate puts the results of several reductions side by side.
func (t *translator) aggregate() value {
	var parts []value
	for _, how := range t.list("reduce") {
		name, _ := how.(string)
		parts = append(parts, t.reduce(t.messages("x"), name))
	}
	t.kindOf(parts)
	if len(parts) == 1 {
		return parts[0]
	}
	return t.join(parts, t.axis(parts[0].shape, -1))
}

// reduce writes PyG's other aggregations in terms of a sum, a mean and a maximum.
// PyG masks a message before it aggregates, so where one is used twice, both uses are masked.
func (t *translator) reduce(messages value, how string) value {
	masked := func() value { return t.emit(Masked{}, onEdges, messages.shape, messages) }
	switch how {
	case "min", "amin", "MinAggregation":
		return t.scaled(t.reduce(t.scaled(messages, -1), "max"), -1)
	case "VarAggregation": // mean(m²) - mean(m)²
		squares, mean := t.reduce(t.mul(messages, masked()), "mean"), t.reduce(messages, "mean")
		return t.add(squares, t.scaled(t.power(mean, 2), -1))
	case "StdAggregation":
		const least = 1e-5 // PyG takes a smaller variance for 0
		return t.mapped(t.reduce(messages, "VarAggregation"), func(variance *graph.Node) *graph.Node {
			counts := ops.Indicator(graph.GreaterThan(variance, graph.ConstAs(variance, least)))
			return graph.Mul(graph.Sqrt(graph.MaxScalar(variance, least)), counts)
		})
	case "SoftmaxAggregation":
		if t.has("t") {
			return t.reduce(t.mul(messages, t.softmaxOf(t.mul(masked(), t.value("t")))), "sum")
		}
	}
	if reductions[how] == "" {
		t.refuse("is not supported with %s", how)
	}
	t.passMessages(1)
	index := t.targets()
	if reductions[how] == "max" {
		index = t.withOneLoop(index)
	}
	return t.emit(Reduce{index.loops, reductions[how]}, onNodes, messages.shape, messages)
}

// withOneLoop is for the operations that cannot take BothLoops. Those are NewLoops
// on a graph that has no self-loops, so the model is then limited to such graphs.
func (t *translator) withOneLoop(edges value) value {
	if edges.loops == BothLoops {
		edges.loops, t.AddsLoops = NewLoops, cmp.Or(t.AddsLoops, t.source())
	}
	return edges
}

func (t *translator) scatter() value { return t.scattered(t.text("reduce")) }

// scattered knows a sum of ones or of weights as a degree, which no explainer's mask changes.
func (t *translator) scattered(how string) value {
	x, index := t.messages("src"), t.value("index")
	if index.kind != edgeEnd || reductions[how] != "sum" || x.shape.width() > 1 || !x.uniform && !x.isWeight {
		return t.reduce(x, how)
	}
	t.Weighted = t.Weighted || x.isWeight
	degree := t.emit(Degree{index.loops, !index.target, x.isWeight}, onNodes, x.shape)
	if x.uniform {
		return t.scaled(degree, x.number)
	}
	return degree
}

func (t *translator) indexAdd() value {
	x, sums := t.rows("input"), t.scattered("sum")
	if x.uniform && x.number == 0 {
		return sums
	}
	return t.add(x, sums)
}

func (t *translator) degree() value {
	index := t.value("index")
	if index.kind != edgeEnd {
		t.refuse("is supported only on a row of edge_index")
	}
	return t.emit(Degree{Loops: index.loops, Out: !index.target}, onNodes, shape{rows})
}

func (t *translator) edgeSoftmax() value { return t.softmaxOf(t.messages("src")) }

func (t *translator) softmaxOf(scores value) value {
	return t.emit(Softmax{t.withOneLoop(t.targets()).loops}, onEdges, scores.shape, scores)
}

// ownWeights reports whether the argument edge_weight is the graph's own weights.
func (t *translator) ownWeights(list value) bool {
	own := t.value("edge_weight").isWeight && (list.loops == OwnLoops || list.loops == NoLoops)
	t.Weighted = t.Weighted || own
	return own
}

func (t *translator) refuseComputedWeights() {
	t.refuse("normalises edge weights that the model computed, which is not supported: " +
		"compute them before the export, or set normalize=False")
}

func (t *translator) gcnNorm() value {
	list := t.edgeListFor(t.flag("add_self_loops"))
	op := Normalisation{list.loops, t.flag("add_self_loops"), t.ownWeights(list), t.flag("improved")}
	switch {
	case t.text("flow") == "target_to_source":
		t.refuseFlow()
	case t.has("edge_weight") && !op.Weighted && !t.value("edge_weight").isOnes():
		t.refuseComputedWeights()
	case t.step.Part > 0:
		return t.emit(op, onEdges, shape{rows})
	case op.AddLoops:
		list.loops = NewLoops
	}
	return list
}

func (v value) isOnes() bool { return v.uniform && v.number == 1 }

// removeLoops leaves the edges' numbers as they are: a reduction skips those of self-loops.
func (t *translator) removeLoops() value {
	if list := t.edgeList(); t.step.Part == 0 {
		list.loops = NoLoops
		return list
	}
	return t.messages("edge_attr")
}

func (t *translator) addLoops() value {
	list := t.edgeList()
	replaces := plainName(t.step.Op) == "add_remaining_self_loops"
	switch {
	case !replaces && (list.loops == NewLoops || list.loops == BothLoops):
		t.refuse("adds self-loops a second time, which is not supported")
	case t.step.Part == 0 && !replaces && list.loops == OwnLoops:
		return value{kind: edgeList, loops: BothLoops}
	case t.step.Part == 0:
		return value{kind: edgeList, loops: NewLoops}
	case replaces && list.loops != NoLoops && !t.value("edge_attr").isOnes():
		t.AddsLoops = cmp.Or(t.AddsLoops, t.source()) // it would keep the numbers of the graph's own loops
	}
	x, fill := t.messages("edge_attr"), t.float("fill_value", 1)
	if x.uniform && x.number == fill {
		return x
	}
	added := t.emit(AddedLoops{}, onEdges, slices.Concat(shape{rows}, shape{}.padded(len(x.shape)-1)))
	filled := t.choose(added, numberOf(fill), x)
	filled.isWeight = x.isWeight && fill == 1 // as a weighted degree counts an added loop
	return filled
}
