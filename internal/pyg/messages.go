package pyg

import "slices"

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

func (t *translator) reduce(messages value, how string) value {
	if slices.Contains([]string{"min", "amin", "MinAggregation"}, how) {
		return t.scaled(t.reduce(t.scaled(messages, -1), "max"), -1)
	}
	if reductions[how] == "" {
		t.refuse("is supported as a sum, a mean, a maximum or a minimum, but not as %s", how)
	}
	t.passMessages(1)
	return t.emit(Reduce{t.targets().loops, reductions[how]}, onNodes, messages.shape, messages)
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

func (t *translator) edgeSoftmax() value {
	scores := t.messages("src")
	return t.emit(Softmax{t.targets().loops}, onEdges, scores.shape, scores)
}

// ownWeights reports whether the argument edge_weight is the graph's own weights.
func (t *translator) ownWeights(list value) bool {
	own := t.value("edge_weight").isWeight && list.loops != NewLoops
	t.Weighted = t.Weighted || own
	return own
}

func (t *translator) refuseComputedWeights() {
	t.refuse("normalises edge weights that the model computed, which is not supported: " +
		"compute them before the export, or set normalize=False")
}

func (t *translator) gcnNorm() value {
	list := t.edgeList()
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
	if list.loops == NewLoops && !replaces {
		t.refuse("gives each node a second self-loop, which is not supported")
	}
	// add_remaining_self_loops keeps the numbers of the graph's own loops.
	if list.loops == OwnLoops && (!replaces || t.step.Part > 0 && !t.value("edge_attr").isOnes()) && t.AddsLoops == "" {
		t.AddsLoops = t.source()
	}
	if t.step.Part == 0 {
		return value{kind: edgeList, loops: NewLoops}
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
