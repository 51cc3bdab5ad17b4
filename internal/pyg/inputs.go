package pyg

import (
	"slices"

	"github.com/gomlx/gomlx/core/graph"
)

// input finds one of the graph's attributes among the features, the weights or the edges' attributes.
func (t *translator) input() value {
	name, columns := t.step.Name, t.recording.Columns
	switch {
	case name == "edge_index":
		return value{kind: edgeList}
	case slices.Contains(columns.Features, name) && t.recording.KnownNodes > 0:
		return value{kind: nodeIDs}
	case slices.Contains(columns.Features, name):
		return t.columnsOf(t.emit(Features{}, onNodes, shape{rows, t.Features}), columns.Features)
	case slices.Contains(columns.Attributes, name):
		all := t.emit(EdgeAttributes{}, onEdges, shape{rows, t.widthOf(columns.Attributes)})
		v := t.columnsOf(all, columns.Attributes)
		v.isWeight = slices.Contains(columns.Weight, name) // then the graph has it both ways
		return v
	case slices.Contains(columns.Weight, name) && t.recordedShape().width() == 1:
		t.Weighted = true
		v := t.emit(EdgeWeights{}, onEdges, t.recordedShape())
		v.isWeight = true
		return v
	}
	t.refuse("%q is none of the graph's arrays", name)
	return value{}
}

// columnsOf cuts the present input out of all, which has the named inputs side by side.
func (t *translator) columnsOf(all value, names []string) value {
	s, first := t.recordedShape(), t.widthOf(names[:slices.Index(names, t.step.Name)])
	if first+s.width() > all.shape.width() {
		t.refuse("%q has two shapes", t.step.Name)
	}
	return t.take(all, 1, []span{{first, first + s.width()}}).reshaped(s)
}

// widthOf adds up the widths of the named inputs.
func (t *translator) widthOf(names []string) (width int) {
	const most = 100
	if len(names) > most {
		t.refuse("is one of %d inputs, over the limit of %d", len(names), most)
	}
	for _, name := range names {
		isIt := func(s recordedStep) bool { return s.Op == "input" && s.Name == name }
		if i := slices.IndexFunc(t.recording.Steps, isIt); i >= 0 {
			width += t.shapeOf(t.recording.Steps[i].Shape).width()
		}
	}
	return width
}

func (t *translator) weight() value {
	w, found := t.Weights[t.step.Name]
	if len(t.step.Shape) == 0 && slices.Equal(w.Dims, []int{1}) { // as the file holds a scalar
		w.Dims = nil
	}
	sameSize := func(n int, size any) bool { return n > 0 && size == float64(n) }
	if !found || !slices.EqualFunc(w.Dims, t.step.Shape, sameSize) || len(w.Dims) > maxRank {
		t.refuse("%q is missing, empty or of another shape than %v", t.step.Name, t.step.Shape)
	}
	return value{kind: weight, shape: w.Dims, tensor: Tensor{t.step.Name, t.step.Learned}}
}

func (t *translator) full() value { return filled(t.float("fill_value", 0))(t) }

// filled translates zeros, ones and the like.
func filled(x float64) func(*translator) value {
	return func(t *translator) value {
		s := t.recordedShape()
		var base value // any step with the right rows
		if t.step.Shape[s.rowAxis()] == "nodes" {
			base = t.emit(Degree{}, onNodes, shape{rows})
		} else {
			base = t.emit(AddedLoops{}, onEdges, shape{rows})
		}
		v := t.function(s, []value{base}, func(in []*graph.Node) *graph.Node {
			size := in[0].Shape().Dimensions[0]
			return graph.BroadcastToDims(graph.ConstAs(in[0], x), size, s.width())
		})
		v.uniform, v.number = true, x
		return v
	}
}
