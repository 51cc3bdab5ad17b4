package explain

import (
	"cmp"
	"math"
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

// clues is what the network sees of the model: each node's lead for each class
// over the best other, with its neighbours and alone.
type clues struct {
	model       *gnn.Binding
	classes     []int
	with, alone *gnn.Prediction
}

func gatherClues(model *gnn.Binding, job device.Job) (clues, error) {
	with, err1 := model.Predict(job)
	alone, err2 := model.PredictAlong(nil, job)
	if err := cmp.Or(err1, err2); err != nil {
		return clues{}, err
	}
	c := clues{model, with.Labels(), with, alone}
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
	return c, nil
}

const cluesPerEdge = 13

// clueFields is some nodes' receptive fields. A row is a node of one field.
type clueFields struct {
	edges                 []Edge
	starts                []int // where each field's edges start, and then their number
	clues                 []float32
	field, source, target []int32 // of each edge; the source may be ops.None
	rows                  int
}

func (c clues) fields(targets []int) clueFields {
	g, f := c.model.Graph(), clueFields{starts: []int{0}}
	walker, rowOf := g.Walker(), map[int]int32{}
	log := func(n int) float32 { return float32(math.Log1p(float64(n))) / 2 }
	for i, t := range targets {
		middle, class, size := walker.Within(t, c.model.Model().Hops()-1), c.classes[t], 0
		clear(rowOf)
		for _, v := range middle {
			rowOf[v], f.rows, size = int32(f.rows), f.rows+1, size+g.Degree(v)
		}
		for _, v := range middle {
			shared := []float32{
				1, log(size), log(g.Degree(t)), c.with.Row(t)[class], c.alone.Row(t)[class],
				log(g.Degree(v)), c.with.Row(v)[class], c.alone.Row(v)[class], one(v == t),
			}
			for _, u := range g.Neighbours(v) {
				source := int32(ops.None)
				if walker.Reached(u) {
					source = rowOf[u]
				}
				f.edges, f.field = append(f.edges, Edge{Source: int32(u), Target: int32(v)}), append(f.field, int32(i))
				f.source, f.target = append(f.source, source), append(f.target, rowOf[v])
				f.clues = append(append(f.clues, shared...), log(g.Degree(u)), c.with.Row(u)[class], c.alone.Row(u)[class], one(u == t))
			}
		}
		f.starts = append(f.starts, len(f.edges))
	}
	return f
}

func one(condition bool) float32 {
	if condition {
		return 1
	}
	return 0
}

// logits passes messages between the edges. In each round, an edge hears the
// mean of the edges into its source, of those out of its target, and of its field.
func (f clueFields) logits(t *device.Trace, network []*graph.Node) *graph.Node {
	n := ops.Padded(t.Device, len(f.edges))
	index := func(of []int32, groups int) *ops.Index {
		return ops.NewIndex(t, ops.Pad(of, n, ops.None), ops.Padded(t.Device, groups))
	}
	source, target, field := index(f.source, f.rows), index(f.target, f.rows), index(f.field, len(f.starts))
	edges := gnn.ReLU.Apply(graph.MatMul(t.Floats(ops.Pad(f.clues, n*cluesPerEdge, 0), n, cluesPerEdge), network[0]))
	for w := range slices.Chunk(network[2:], 4) {
		heard := graph.MatMul(edges, w[0])
		for k, way := range [][2]*ops.Index{{target, source}, {source, target}, {field, field}} {
			count := graph.MaxScalar(way[0].Sum(graph.Ones(t.Graph, device.Shape(n, 1))), 1)
			heard = graph.Add(heard, way[1].Gather(graph.MatMul(graph.Div(way[0].Sum(edges), count), w[k+1])))
		}
		edges = graph.Add(edges, gnn.ReLU.Apply(heard))
	}
	return graph.MatMul(edges, network[1])
}
