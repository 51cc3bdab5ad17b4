package gnn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Training fits a model with full-batch Adam, and keeps the weights of the
// epoch with the lowest validation loss: the last, without validation nodes.
//
// On a graph of measurements that are left raw, each is learned in units of its
// own typical size, and dropout spares them if there are at most 32.
type Training struct {
	// Epochs defaults to 200.
	Epochs int
	// Rate is Adam's learning rate. The default is 0.01.
	Rate float64
	// WeightDecay is added to the gradient as L2. The default is 5e-4.
	WeightDecay *float64
	// Scaling defaults to Normalized, or to Raw on a graph of measurements.
	// Divided by their row's sum, an age beside an income would vanish.
	Scaling Scaling
}

// WithDefaults returns tr with every default written out, as on a graph
// without measurements.
func (tr Training) WithDefaults() Training {
	return Training{cmp.Or(tr.Epochs, 200), cmp.Or(tr.Rate, 0.01), cmp.Or(tr.WeightDecay, new(5e-4)), cmp.Or(tr.Scaling, Normalized)}
}

// History says how a training went.
type History struct {
	// TrainLoss and ValLoss have each epoch's mean cross-entropy. Only the
	// first is under dropout, and the second is empty without validation nodes.
	TrainLoss, ValLoss []float64
	// BestEpoch, counted from 0, is the epoch whose weights were kept.
	BestEpoch int
	Backend   string
}

// Fit trains the architecture on g's training nodes. An epoch costs what the
// receptive fields of the training and validation nodes cost, not the graph.
func (tr Training) Fit(ctx context.Context, a Architecture, g *graphs.Graph, job device.Job) (*Model, History, error) {
	if areMeasurements(g) {
		tr.Scaling = cmp.Or(tr.Scaling, Raw)
	}
	tr = tr.WithDefaults()
	if err := tr.check(g); err != nil {
		return nil, History{}, err
	}
	start, err := Untrained(a, g, tr.Scaling, job.Seed)
	if err != nil {
		return nil, History{}, err
	}
	var u units
	if areMeasurements(g) && tr.Scaling == Raw {
		u = inputUnits(g.Features())
	}
	return tr.fit(ctx, start, g, u, job)
}

// Refit is Fit from a model's present weights, and with its scaling.
func (tr Training) Refit(ctx context.Context, start *Model, g *graphs.Graph, job device.Job) (*Model, History, error) {
	return tr.fit(ctx, start, g, nil, job)
}

func (tr Training) fit(ctx context.Context, start *Model, g *graphs.Graph, u units, job device.Job) (*Model, History, error) {
	tr, history := tr.WithDefaults(), History{Backend: job.On().String()}
	b, err := start.On(g)
	if err = cmp.Or(err, tr.check(g)); err != nil {
		return nil, history, err
	}
	if areMeasurements(g) && start.scaling == Raw && start.features <= fewMeasurements {
		learner := *start
		learner.architecture = wholeInput{start.architecture}
		b.model = &learner
	}
	best, err := tr.run(ctx, b, u, job, &history)
	if err != nil {
		return nil, history, err
	}
	model, err := start.WithWeights(u.apply(start, best))
	return model, history, err
}

// Classify fits the architecture, and returns the class that it gives each node.
func (tr Training) Classify(ctx context.Context, a Architecture, g *graphs.Graph, job device.Job) ([]int, error) {
	model, _, err := tr.Fit(ctx, a, g, job)
	if err != nil {
		return nil, err
	}
	b, err := model.On(g)
	if err != nil {
		return nil, err
	}
	return b.Labels(PredictedLabels, job)
}

func (tr Training) check(g *graphs.Graph) error {
	if tr.Epochs < 1 || !(tr.Rate > 0) || !(*tr.WeightDecay >= 0) {
		return fmt.Errorf("gnn: training needs positive epochs and rate, and a weight decay of at least 0, not %d, %v and %v",
			tr.Epochs, tr.Rate, *tr.WeightDecay)
	}
	train, labels := g.Split().Train, g.Labels()
	if !slices.ContainsFunc(train, func(v int) bool { return labels[v] != labels[train[0]] }) {
		return errors.New("gnn: training needs labelled training nodes of at least two classes")
	}
	return nil
}
