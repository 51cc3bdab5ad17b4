package explain

import (
	"context"
	"errors"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

// trial runs a model under the masks at some sparsities, and under their complements.
type trial struct {
	model      *gnn.Binding
	masks      *Masks
	features   gnn.FeatureMask
	sparsities []float64
	// hard gives each edge that a sparsity keeps the weight 1.
	hard bool
}

func (t trial) run(ctx context.Context, job device.Job) ([]Fidelity, error) {
	chunks, err := t.model.Chunks(job.On(), t.masks.explained(), t.features, DefaultMemory)
	if err != nil {
		return nil, err
	}
	maskOf := make(map[int]Mask, len(t.masks.Nodes))
	for _, mask := range t.masks.Nodes {
		maskOf[mask.Node] = mask
	}
	counts := make([][]Fidelity, len(chunks))
	err = job.Each(ctx, len(chunks), func(c int) (err error) {
		counts[c], err = t.count(job.On(), chunks[c], maskOf)
		return err
	})
	if err != nil {
		return nil, err
	}
	shares := make([]Fidelity, len(t.sparsities))
	for i := range shares {
		var sum Fidelity
		for _, count := range counts {
			sum = Fidelity{sum.Plus + count[i].Plus, sum.Minus + count[i].Minus}
		}
		shares[i] = Fidelity{sum.Plus / float64(len(maskOf)), sum.Minus / float64(len(maskOf))}
	}
	return shares, nil
}

// count returns, for each sparsity, the number of the targets whose verdict changes.
func (t trial) count(d *device.Device, targets []int, maskOf map[int]Mask) ([]Fidelity, error) {
	var fields *gnn.Fields
	program, err := d.Compile(func(trace *device.Trace) []*graph.Node {
		fields = t.model.Fields(trace, targets, t.features)
		var masks []*graph.Node
		complement := trace.Argument(device.Shape())
		for _, slots := range maskLengths(fields, t.features) {
			masks = append(masks, graph.Abs(graph.Sub(trace.Argument(device.Shape(slots, 1)), complement)))
		}
		return []*graph.Node{graph.ConvertDType(graph.ArgMax(fields.Logits(masks...), 1), dtypes.Float32)}
	})
	if err != nil {
		return nil, err
	}
	defer program.Close()

	var weights [][]float32 // of the edges, and of any features
	for _, slots := range maskLengths(fields, t.features) {
		weights = append(weights, make([]float32, slots))
	}
	// verdicts says whether each target has its class, under the weights or 1 minus them.
	verdicts := func(complement bool) ([]bool, error) {
		arguments := []*tensors.Tensor{tensors.FromScalar(one(complement))}
		for _, w := range weights {
			arguments = append(arguments, tensors.FromFlatDataAndDimensions(w, len(w), 1))
		}
		defer device.Free(arguments...)
		classes, err := program.Advance(nil, arguments...)
		if err != nil {
			return nil, err
		}
		right := make([]bool, len(targets))
		for i, v := range targets {
			right[i] = int(classes[0][i]) == maskOf[v].Class
		}
		return right, nil
	}
	unmasked, err := verdicts(true)
	if err != nil {
		return nil, err
	}

	r, rankings, slots := newReach(t.model), make([]ranking, len(targets)), make([][]int32, len(targets))
	for i, v := range targets {
		rankings[i] = r.rank(maskOf[v])
		slots[i] = make([]int32, len(rankings[i].edges))
		slotOf := fields.SlotsOf(i)
		for k, e := range rankings[i].edges {
			slots[i][k] = int32(slotOf(e.ends()))
		}
		if t.features != gnn.NoFeatures {
			placeFeatures(weights[1], fields, i, maskOf[v].Features)
		}
	}
	counts := make([]Fidelity, len(t.sparsities))
	for cut, sparsity := range t.sparsities {
		clear(weights[0])
		for i, ranking := range rankings {
			for k, e := range ranking.kept(sparsity) {
				weights[0][slots[i][k]] = max(e.Weight, one(t.hard))
			}
		}
		without, err1 := verdicts(true)
		alone, err2 := verdicts(false)
		if err := errors.Join(err1, err2); err != nil {
			return nil, err
		}
		for i, right := range unmasked {
			counts[cut].Plus += float64(one(without[i] != right))
			counts[cut].Minus += float64(one(alone[i] != right))
		}
	}
	return counts, nil
}

// placeFeatures writes the i-th target's feature weights into their slots.
func placeFeatures(weights []float32, fields *gnn.Fields, i int, features []Feature) {
	weightOf := make(map[gnn.Cell]float32, len(features))
	for _, f := range features {
		weightOf[gnn.Cell{Node: int(f.Node), Feature: int(f.Feature)}] = f.Weight
	}
	for slot, cell := range fields.Cells(i) {
		weights[slot] = weightOf[cell]
	}
}
