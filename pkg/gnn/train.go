package gnn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
	"github.com/gnnprobe/gnnprobe/pkg/task"
)

// Training fits a model with full-batch Adam, and keeps the weights of the
// epoch with the lowest validation loss: the last, without validation nodes.
//
// On a named data set, an option that is left out is as in Published. On any
// other graph it is chosen as its field says, and History records the choice.
// No choice reads a test node's label.
type Training struct {
	// Epochs defaults to 200, and to more while the validation loss still falls.
	Epochs int
	// Rate is Adam's learning rate. The default is 0.01.
	Rate float64
	// WeightDecay is added to the gradient as L2. The default is 5e-4.
	WeightDecay *float64
	// Scaling defaults to whichever of Raw and Normalized does better on the
	// validation nodes, which takes a training of each, or to Raw without any.
	Scaling Scaling
	// FeatureUnits learns each very large or very small feature in units of its
	// own size. The default is true for raw measurements, such as ages and
	// incomes, and false for a bag of words.
	FeatureUnits *bool
	// InputDropout lets dropout act on the features, as on hidden layers. The
	// default is true, but for 32 or fewer raw measurements.
	InputDropout *bool
	// ClassWeights gives each class the same share of the loss, however few its
	// nodes. By default a model is trained again with them if it drops a rare class.
	ClassWeights *bool
}

// WithDefaults writes out the defaults that are the same on every graph. The
// options that Fit chooses stay open, so two Trainings that it makes equal
// give the same model.
func (tr Training) WithDefaults() Training {
	tr.Rate, tr.WeightDecay = cmp.Or(tr.Rate, 0.01), cmp.Or(tr.WeightDecay, new(5e-4))
	return tr
}

// Published returns tr with every open option as on a named data set: 200
// epochs on normalised features, with dropout on them and no class weights.
func (tr Training) Published() Training {
	tr.Epochs, tr.Scaling = cmp.Or(tr.Epochs, usualEpochs), cmp.Or(tr.Scaling, Normalized)
	tr.FeatureUnits = cmp.Or(tr.FeatureUnits, new(false))
	tr.InputDropout = cmp.Or(tr.InputDropout, new(true))
	tr.ClassWeights = cmp.Or(tr.ClassWeights, new(false))
	return tr.WithDefaults()
}

// History says how a training went.
type History struct {
	// TrainLoss and ValLoss have each epoch's mean cross-entropy. Only the
	// first is under dropout, and the second is empty without validation nodes.
	TrainLoss, ValLoss []float64
	// BestEpoch, counted from 0, is the epoch whose weights were kept.
	BestEpoch int
	Choices   Choices
	Backend   string
}

// Choices are the options of Training as they were used, whether given or
// chosen. Giving them all trains the same model, and tries no other.
type Choices struct {
	Epochs                                   int
	Scaling                                  Scaling
	FeatureUnits, InputDropout, ClassWeights bool
}

// Fit trains the architecture on g's training nodes. An epoch costs what the
// receptive fields of the training and validation nodes cost, not the graph,
// unless a BatchNorm needs every node.
//
// It is an error if g was read with weights or attributes that the architecture
// would ignore: see ReadingFor.
func (tr Training) Fit(ctx context.Context, a Architecture, g *graphs.Graph, job device.Job) (*Model, History, error) {
	if err := checkEdgeData(a, g); err != nil {
		return nil, History{}, err
	}
	return tr.fitBest(ctx, a, g, job)
}

// fitBest trains with each of the options that are open, and keeps the best model.
func (tr Training) fitBest(ctx context.Context, a Architecture, g *graphs.Graph, job device.Job) (*Model, History, error) {
	tr = tr.on(g)
	c := chooser{architecture: a, graph: g, task: task.OfNodes(g), job: job}
	if err := tr.check(c.task); err != nil {
		return nil, History{}, err
	}
	best, err := c.choose(ctx, tr)
	return best.model, best.history, err
}

// Refit is one training from a model's present weights, and with its scaling.
// It has class weights only if they are asked for.
func (tr Training) Refit(ctx context.Context, start *Model, g *graphs.Graph, job device.Job) (*Model, History, error) {
	switch {
	case tr.Scaling != "" && tr.Scaling != start.scaling:
		return nil, History{}, fmt.Errorf("gnn: Refit keeps the model's %s features, and cannot make them %s",
			start.scaling, tr.Scaling)
	case isOn(tr.FeatureUnits):
		return nil, History{}, errors.New("gnn: Refit keeps the units of the model's weights, and cannot take FeatureUnits")
	}
	tr = tr.on(g)
	tr.FeatureUnits = new(false)
	if err := tr.check(task.OfNodes(g)); err != nil {
		return nil, History{}, err
	}
	result, err := tr.fit(ctx, start, g, math.Inf(1), job)
	return result.model, result.history, err
}

// on writes out the defaults that g settles without a training.
func (tr Training) on(g *graphs.Graph) Training {
	if g.Benchmark() {
		return tr.Published()
	}
	return tr.WithDefaults()
}

func isOn(option *bool) bool { return option != nil && *option }

// Classify fits the architecture, and returns the class that it gives each node.
// It is for comparing models on one graph, so unlike Fit it lets a model ignore
// the edges' weights and attributes.
func (tr Training) Classify(ctx context.Context, a Architecture, g *graphs.Graph, job device.Job) ([]int, error) {
	model, _, err := tr.fitBest(ctx, a, g, job)
	if err != nil {
		return nil, err
	}
	prediction, err := model.predict(g, job)
	if err != nil {
		return nil, err
	}
	return prediction.Labels(), nil
}

func (m *Model) predict(g *graphs.Graph, job device.Job) (*Prediction, error) {
	b, err := m.On(g)
	if err != nil {
		return nil, err
	}
	return b.Predict(job)
}

func (tr Training) check(t task.Task) error {
	if tr.Epochs < 0 || !(tr.Rate > 0) || !(*tr.WeightDecay >= 0) {
		return fmt.Errorf("gnn: training needs positive epochs and rate, and a weight decay of at least 0, not %d, %v and %v",
			tr.Epochs, tr.Rate, *tr.WeightDecay)
	}
	train, labels := t.Split().Train, t.Labels()
	if !slices.ContainsFunc(train, func(v int) bool { return labels[v] != labels[train[0]] }) {
		return errors.New("gnn: training needs labelled training nodes of at least two classes")
	}
	return nil
}
