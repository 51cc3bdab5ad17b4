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
	b, err := start.On(g)
	if err != nil {
		return fitted{}, err
	}
	measured := start.scaling == Raw && !g.Benchmark() && areMeasurements(b.features)
	inputDropout := *cmp.Or(tr.InputDropout, new(!measured || start.features > fewMeasurements))
	if !inputDropout {
		learner := *start
		learner.architecture = wholeInput{start.architecture}
		b.model = &learner
	}
	o := objective{Binding: b}
	if *cmp.Or(tr.FeatureUnits, &measured) {
		o.units = inputUnits(b.features)
	}
	if isOn(tr.ClassWeights) {
		o.classWeights = balancingWeights(b.graph)
	}
	best, history, err := tr.run(ctx, o, hopeless, job)
	if err != nil {
		return fitted{}, err
	}
	history.Choices = Choices{
		Epochs: len(history.TrainLoss), Scaling: start.scaling,
		FeatureUnits: o.units != nil, InputDropout: inputDropout, ClassWeights: o.classWeights != nil,
	}
	model, err := start.WithWeights(o.units.apply(start, best))
	return fitted{model, history}, err
}
