package pyg

import (
	"encoding/json"
	"fmt"
	"strings"
)

// layer translates one of PyG's layers that gnnprobe has too.
func (t *translator) layer() value {
	var options struct {
		LayerOptions
		Aggr, Flow string
		FillValue  any `json:"fill_value"`
	}
	if err := json.Unmarshal(t.step.Options, &options); err != nil {
		t.refuse("has damaged options: %v", err)
	}
	list := t.edgeListFor(options.AddSelfLoops)
	l := Layer{
		Kind: plainName(t.step.Op), Scope: t.step.Name, Loops: list.loops, LayerOptions: options.LayerOptions,
		How: reductions[options.Aggr], Weighted: t.ownWeights(list), LambdaMax: t.float("lambda_max", 0),
	}
	switch {
	case t.step.Part > 0:
		t.refuse("gives its attention to later steps, which is not supported")
	case options.Flow != "source_to_target":
		t.refuseFlow()
	case l.Kind == "ChebConv" && l.Normalization == "" && l.LambdaMax == 0:
		t.refuse("without a normalization takes lambda_max from the whole graph, which is not supported: pass it one")
	case l.How == "" || l.How != "sum" && l.Kind != "SAGEConv" && l.Kind != "GraphConv":
		t.refuse("is not supported with %s", options.Aggr)
	}
	t.readWeights(&l)
	t.readFill(&l, options.FillValue)
	t.passMessages(l.rounds())
	inputs := append([]value{t.layerInput()}, t.edgeInput(l)...)
	return t.emit(l, onNodes, t.recordedShape(), inputs...)
}

func (l Layer) rounds() int {
	switch l.Kind {
	case "APPNP", "SGConv", "ChebConv":
		return l.K
	}
	return 1
}

// layerInput returns x, which may be a pair of the sources' and the targets' rows.
func (t *translator) layerInput() value {
	pair := t.list("x")
	if len(pair) == 0 {
		t.refuse("has no input")
	}
	x, targets := t.withRows(t.asValue(pair[0])), t.asValue(pair[len(pair)-1])
	if x.kind != onNodes || !x.shape.isMatrix() || !t.recordedShape().isMatrix() {
		t.refuse("is supported only on a matrix with a row for each node")
	}
	if targets.kind != onNodes || targets.step != x.step {
		t.refuse("gets other rows for the targets than for the sources, which is not supported")
	}
	return x
}

// edgeInput returns what a layer takes for each edge, unless that is the graph's own weights or nothing.
func (t *translator) edgeInput(l Layer) []value {
	switch {
	case t.has("edge_attr") && (l.Kind != "GATConv" || t.hasWeight(l, "lin_edge.weight")):
		if !t.hasWeight(l, "lin_edge.weight") {
			t.refuse("gets edge_attr without an edge_dim, which is not supported")
		}
		return []value{t.messages("edge_attr")}
	case !t.has("edge_weight") || l.Weighted || t.value("edge_weight").isOnes() && !l.Improved:
		return nil
	case l.Kind != "GraphConv" && (l.Kind != "GCNConv" || l.Normalize):
		t.refuseComputedWeights()
	}
	return []value{t.messages("edge_weight")}
}

func (t *translator) hasWeight(l Layer, name string) bool {
	_, found := t.Weights[strings.TrimPrefix(l.Scope+"."+name, ".")]
	return found
}

// readWeights finds the options that a layer does not keep, but its weights show.
func (t *translator) readWeights(l *Layer) {
	bias, found := map[string]string{
		"SGConv": "lin.bias", "SAGEConv": "lin_l.bias", "GraphConv": "lin_rel.bias", "TransformerConv": "lin_key.bias",
	}[l.Kind]
	if !found {
		bias = "bias"
	}
	l.Bias, l.Paired = t.hasWeight(*l, bias), !t.hasWeight(*l, "lin.weight")
	if l.Kind == "ChebConv" {
		for l.K = 0; t.hasWeight(*l, fmt.Sprintf("lins.%d.weight", l.K)); {
			l.K++
		}
	}
}

// readFill reads what an attention layer takes as the attributes of the self-loops that it adds.
func (t *translator) readFill(l *Layer, fill any) {
	if !t.has("edge_attr") || !l.AddSelfLoops {
		return
	}
	name, _ := fill.(string)
	if x, isNumber := fill.(float64); isNumber {
		l.FillValue = &x
	} else if l.Fill = reductions[name]; l.Fill == "" {
		t.refuse("is supported with a fill_value that is a number, add, mean or max")
	}
}
