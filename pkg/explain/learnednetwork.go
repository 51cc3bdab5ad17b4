package explain

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

// The size of Learned's network.
const (
	learnedWidth  = 32
	learnedRounds = 2
	// matricesInRound are one for an edge's own state, and one for each of three means.
	matricesInRound = 4
)

// margins is all that Learned's network sees of the model. For each node and class
// it has the logit less the largest of the others, with the node's edges and alone.
type margins struct {
	model       *gnn.Binding
	classes     []int // as predicted
	with, alone *gnn.Prediction
}

func marginsOf(model *gnn.Binding, job device.Job) (margins, error) {
	with, err1 := model.Predict(job)
	alone, err2 := model.PredictAlong(nil, job)
	if err := cmp.Or(err1, err2); err != nil {
		return margins{}, err
	}
	m := margins{model: model, classes: with.Labels(), with: with, alone: alone}
	for _, p := range []*gnn.Prediction{with, alone} {
		for logits := range slices.Chunk(p.Logits, p.Classes) {
			sorted := slices.Sorted(slices.Values(logits))
			best, second := sorted[len(sorted)-1], sorted[max(len(sorted)-2, 0)]
			for k, logit := range logits {
				if logits[k] = logit - best; logit == best {
					logits[k] = best - second
				}
			}
		}
	}
	return m, nil
}

// inputWidth is the length of an edge's row in fieldEdges.inputs.
func (m margins) inputWidth() int {
	const ofField, ofEnd = 5, 4
	return ofField + 2*ofEnd + engine.KindOf(m.model.Graph()).Columns()
}

// drawNetwork returns the first weights: into the edges' states, out of them, and
// then those of each round.
func (m margins) drawNetwork(random *rand.Rand) []*tensors.Tensor {
	network := []*tensors.Tensor{
		drawWeights(random, m.inputWidth(), m.inputWidth(), learnedWidth),
		drawWeights(random, learnedWidth, learnedWidth, 1),
	}
	for range matricesInRound * learnedRounds {
		network = append(network, drawWeights(random, 2*learnedWidth, learnedWidth, learnedWidth))
	}
	return network
}

// fieldEdges lists the edges of some nodes' receptive fields, one field after another.
type fieldEdges struct {
	edges  []Edge
	starts []int     // where each field's edges start, and then their number
	inputs []float32 // [edges, inputWidth]

	// A row is a node of one field, if that field has the edges into it. The source
	// of an edge on a field's rim has no row, and is ops.None.
	rows                  int
	field, source, target []int32 // of each edge
}

func (m margins) fields(targets []int) fieldEdges {
	g, f := m.model.Graph(), fieldEdges{starts: []int{0}}
	walker, rowOf := g.Walker(), map[int]int32{}
	carriesData := engine.KindOf(g).Columns() > 0
	for i, t := range targets {
		middle, class, size := walker.Within(t, m.model.Model().Hops()-1), m.classes[t], 0
		clear(rowOf)
		for _, v := range middle {
			rowOf[v], f.rows, size = int32(f.rows), f.rows+1, size+g.Degree(v)
		}
		describe := func(v int) [4]float32 {
			return [...]float32{squash(float32(g.Degree(v))), m.with.Row(v)[class], m.alone.Row(v)[class], one(v == t)}
		}
		explained := describe(t)
		for _, v := range middle {
			target := describe(v)
			shared := slices.Concat([]float32{1, squash(float32(size))}, explained[:3], target[:])
			_, firstEdge := g.In(v)
			for rank, e := range g.EdgesInto(v) {
				sourceRow := int32(ops.None)
				if walker.Reached(e.Source) {
					sourceRow = rowOf[e.Source]
				}
				f.edges, f.field = append(f.edges, NewEdge(e, 0)), append(f.field, int32(i))
				f.source, f.target = append(f.source, sourceRow), append(f.target, rowOf[v])
				source := describe(e.Source)
				if f.inputs = append(append(f.inputs, shared...), source[:]...); carriesData {
					from := len(f.inputs)
					f.inputs = engine.AppendEdgeData(f.inputs, g, firstEdge+rank)
					for k := from; k < len(f.inputs); k++ {
						f.inputs[k] = squash(f.inputs[k])
					}
				}
			}
		}
		f.starts = append(f.starts, len(f.edges))
	}
	return f
}

// squash brings a number in any unit near to 1, and keeps its sign.
func squash(x float32) float32 {
	return float32(math.Copysign(math.Log1p(math.Abs(float64(x))), float64(x))) / 2
}

func one(condition bool) float32 {
	if condition {
		return 1
	}
	return 0
}

// logits traces the network, and returns [edges, 1]. Each edge has a state h of
// learnedWidth numbers. A round adds ReLU(h W0 + a W1 + b W2 + c W3) to it, where
// a, b and c are the mean states of the edges into its source, of those out of its
// target, and of its whole field.
func (f fieldEdges) logits(t *device.Trace, network []*graph.Node) *graph.Node {
	n, inputWidth := ops.Padded(t.Device, len(f.edges)), ops.Dim(network[0], 0)
	index := func(of []int32, groups int) *ops.Index {
		return ops.NewIndex(t, ops.Pad(of, n, ops.None), ops.Padded(t.Device, groups))
	}
	source, target, field := index(f.source, f.rows), index(f.target, f.rows), index(f.field, len(f.starts))
	inputs := t.Floats(ops.Pad(f.inputs, n*inputWidth, 0), n, inputWidth)
	states := gnn.ReLU.Apply(graph.MatMul(inputs, network[0]))
	for w := range slices.Chunk(network[2:], matricesInRound) {
		change := graph.MatMul(states, w[0])
		for k, way := range []struct{ from, to *ops.Index }{{target, source}, {source, target}, {field, field}} {
			count := graph.MaxScalar(way.from.Sum(graph.Ones(t.Graph, device.Shape(n, 1))), 1)
			change = graph.Add(change, way.to.Gather(graph.MatMul(graph.Div(way.from.Sum(states), count), w[k+1])))
		}
		states = graph.Add(states, gnn.ReLU.Apply(change))
	}
	return graph.MatMul(states, network[1])
}
