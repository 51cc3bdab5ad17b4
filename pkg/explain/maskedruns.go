package explain

import (
	"context"
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/layout/field"
	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

// maskedRuns runs a model under some masks, and under their complements.
type maskedRuns struct {
	model    *gnn.Binding
	masks    *Masks
	features gnn.FeatureMask
	// sparsities cut the masks, in ascending order. If nil, they keep their weights.
	sparsities []float64
}

func (m maskedRuns) cuts() int { return max(len(m.sparsities), 1) }

func (m maskedRuns) run(ctx context.Context, job device.Job) ([]Fidelity, error) {
	chunks, err := field.Chunks(job.On(), engine.Of(m.model), m.masks.explained(), m.features, DefaultMemory)
	if err != nil {
		return nil, err
	}
	maskOf := make(map[int]*Mask, len(m.masks.Nodes))
	for i, mask := range m.masks.Nodes {
		maskOf[mask.Node] = &m.masks.Nodes[i]
	}
	counts := make([][][]float32, len(chunks))
	err = job.Each(ctx, len(chunks), func(c int) (err error) {
		counts[c], err = job.On().Eval(func(trace *device.Trace) []*graph.Node { return m.count(trace, chunks[c], maskOf) })
		return err
	})
	if err != nil {
		return nil, err
	}
	share := func(row int) (sum float64) {
		for _, count := range counts {
			sum += float64(count[0][row])
		}
		return sum / float64(len(maskOf))
	}
	results := make([]Fidelity, m.cuts())
	for i := range results {
		results[i] = Fidelity{Plus: share(2*i + 1), Minus: share(2 * i)}
	}
	return results, nil
}

// count traces the number of targets that gain or lose their class: under cut i
// in row 2i, and under its complement in row 2i + 1.
func (m maskedRuns) count(trace *device.Trace, targets []int, maskOf map[int]*Mask) []*graph.Node {
	fields := field.New(trace, engine.Of(m.model), targets, m.features)
	unmasked := fields.Logits(noMasks(trace, fields, m.features)...)
	r, edges, features := newReach(m.model), make([]float32, fields.Slots), make([]float32, fields.FeatureSlots)
	var classes []float32
	for i, v := range targets {
		classes = append(classes, float32(maskOf[v].Class))
		m.placeEdges(edges, fields.SlotsOf(i), r.rank(*maskOf[v]))
		placeFeatures(features, fields, i, maskOf[v].Features)
	}
	levels := []*graph.Node{trace.Floats(edges, len(edges), 1)}
	if m.features != gnn.NoFeatures {
		levels = append(levels, trace.Floats(features, len(features), 1))
	}
	rows := ops.Dim(unmasked, 0)
	explained := trace.Floats(ops.Pad(classes, rows, ops.None), rows)
	hasClass := func(logits *graph.Node) *graph.Node { return ops.Indicator(graph.Equal(likeliest(logits), explained)) }
	before := hasClass(unmasked)
	return []*graph.Node{eachStep(trace.Graph, 2*m.cuts(), 1, func(step *graph.Node) *graph.Node {
		cut := graph.Floor(graph.DivScalar(step, 2))
		complement := graph.Sub(step, graph.MulScalar(cut, 2))
		var masks []*graph.Node
		for _, level := range levels {
			masks = append(masks, graph.Abs(graph.Sub(graph.ClipScalar(graph.Sub(level, cut), 0, 1), complement)))
		}
		return graph.ReduceAllSum(graph.Abs(graph.Sub(hasClass(fields.Logits(masks...)), before)))
	})}
}

// placeEdges gives each edge's slot its level: its weight, or the number of cuts
// that keep it. Cut i of the mask is then the level minus i, held between 0 and 1.
func (m maskedRuns) placeEdges(levels []float32, slotOf func(gnn.Edge) int, r ranking) {
	if m.sparsities == nil {
		for _, e := range r.edges {
			levels[slotOf(e.InGraph())] = e.Weight
		}
		return
	}
	placed := 0
	for cut, sparsity := range slices.Backward(m.sparsities) {
		kept := r.kept(sparsity)
		for _, e := range kept[placed:] {
			levels[slotOf(e.InGraph())] = float32(cut + 1)
		}
		placed = len(kept)
	}
}

// placeFeatures writes the i-th target's feature weights into their slots.
func placeFeatures(weights []float32, fields *field.Fields, i int, features []Feature) {
	if len(weights) == 0 {
		return
	}
	weightOf := make(map[field.Cell]float32, len(features))
	for _, f := range features {
		weightOf[field.Cell{Node: int(f.Node), Feature: int(f.Feature)}] = f.Weight
	}
	for slot, cell := range fields.Cells(i) {
		weights[slot] = weightOf[cell]
	}
}
