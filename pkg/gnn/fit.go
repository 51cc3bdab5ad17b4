package gnn

import (
	"cmp"
	"context"

	"github.com/gnnprobe/gnnprobe/internal/engine"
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
	b := *engine.Of(binding)
	measured := start.scaling == Raw && !g.Benchmark() && areMeasurements(b.Features)
	inputDropout := *cmp.Or(tr.InputDropout, new(!measured || start.shape.Features > fewMeasurements))
	if !inputDropout {
		b.Forward = forward(wholeInput{start.architecture}, start.Classes())
	}
	o := objective{Bound: &b, classes: start.Classes()}
	if *cmp.Or(tr.FeatureUnits, &measured) {
		o.units = inputUnits(b.Features)
	}
	if isOn(tr.ClassWeights) {
		o.classWeights = balancingWeights(b.Graph)
	}
	best, history, err := tr.run(ctx, o, hopeless, job)
	if err != nil {
		return fitted{}, err
	}
	history.Choices = Choices{
		Epochs: len(history.TrainLoss), Scaling: start.scaling,
		FeatureUnits: o.units != nil, InputDropout: inputDropout, ClassWeights: o.classWeights != nil,
	}
	model, err := start.WithWeights(b.Named(o.units.apply(b.Learned, best)))
	return fitted{model, history}, err
}
