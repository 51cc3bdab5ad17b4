package gnn

import (
	"cmp"
	"context"

	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// fitted is the result of one training.
type fitted struct {
	model   *Model
	history History
}

// fit is one training. It takes no more than the usual epochs if its validation
// loss is then still above hopeless.
func (tr Training) fit(ctx context.Context, start *Model, g *graphs.Graph, hopeless float64, job device.Job) (fitted, error) {
	binding, err := start.On(g)
	if err != nil {
		return fitted{}, err
	}
	o := newObjective(binding)
	measured := start.scaling == Raw && !g.Benchmark() && areMeasurements(o.Features)
	inputDropout := *cmp.Or(tr.InputDropout, new(!measured || start.shape.Features > fewMeasurements))
	if !inputDropout {
		o.architecture = wholeInput{o.architecture}
	}
	if *cmp.Or(tr.FeatureUnits, &measured) {
		o.units = inputUnits(o.Features)
	}
	if isOn(tr.ClassWeights) {
		o.task = o.task.Balanced()
	}
	best, history, err := tr.run(ctx, o, hopeless, job)
	if err != nil {
		return fitted{}, err
	}
	history.Choices = Choices{
		Epochs: len(history.TrainLoss), Scaling: start.scaling,
		FeatureUnits: o.units != nil, InputDropout: inputDropout, ClassWeights: isOn(tr.ClassWeights),
	}
	model, err := start.WithWeights(o.Named(o.units.apply(o.Learned, best)))
	return fitted{model, history}, err
}
