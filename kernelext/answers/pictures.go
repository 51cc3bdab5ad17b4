package answers

import (
	"context"

	"github.com/gnnprobe/gnnprobe/kernelext/figure"
	"github.com/gnnprobe/gnnprobe/kernelext/lab"
)

// Pictures returns the picture of each of the masks, in their order.
func Pictures(ctx context.Context, masks lab.Masks) ([]figure.Explanation, error) {
	all, err := masks.Load(ctx)
	if err != nil {
		return nil, err
	}
	model, err := masks.Model().Load(ctx)
	if err != nil {
		return nil, err
	}
	prediction, err := masks.Model().LoadPrediction(ctx)
	if err != nil {
		return nil, err
	}
	pictures, predicted := make([]figure.Explanation, len(all.Nodes)), prediction.Labels()
	for i, mask := range all.Nodes {
		pictures[i] = figure.Explanation{
			Graph: model.Graph(), Mask: mask, Method: all.Method, Predicted: &predicted[mask.Node], Hops: model.Model().Hops(),
		}
	}
	return pictures, nil
}

// Figure draws each answer's mask, and beside it the counterfactual.
func Figure(all ...Answer) figure.Figure {
	f := figure.Figure{Columns: 2}
	for _, a := range all {
		if f.Charts = append(f.Charts, a.Why); a.Counterfactual != nil && !a.isCounterfactual() {
			f.Charts = append(f.Charts, *a.Counterfactual)
		}
	}
	return f
}

// sketches are the pictures for a page, which saves the room of a counterfactual without links.
func (a Answer) sketches() ([]figure.Sketch, error) {
	why, err := a.Why.Sketch()
	if err != nil || a.isCounterfactual() || a.Counterfactual == nil || len(a.Counterfactual.Mask.Edges) == 0 {
		return []figure.Sketch{why}, err
	}
	counterfactual, err := a.Counterfactual.Sketch()
	return []figure.Sketch{why, counterfactual}, err
}
