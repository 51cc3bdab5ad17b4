package gnn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gomlx/gomlx/core/autodiff"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/gnnprobe/gnnprobe/internal/ops"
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
	if g.Measurements() {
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
	if g.Measurements() && tr.Scaling == Raw {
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
	if g.Measurements() && start.scaling == Raw && start.features <= fewMeasurements {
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

// run returns the weights to keep, in the order of Model.Tensors.
func (tr Training) run(ctx context.Context, b *Binding, u units, job device.Job, history *History) (best [][]float32, err error) {
	state := ops.StartAdam(b.model.Tensors())
	defer func() { device.Free(state...) }()
	epoch, err := job.On().Compile(func(t *device.Trace) []*graph.Node { return tr.traceEpoch(t, b, u, state, job.Seed) })
	if err != nil {
		return nil, err
	}
	defer epoch.Close()

	validating, lowest := len(b.graph.Split().Val) > 0, math.Inf(1)
	for i := range tr.Epochs {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		losses, err := epoch.Advance(state, tensors.FromScalar(float32(i)))
		if err != nil {
			return nil, err
		}
		if !finite(losses[0]) {
			return nil, fmt.Errorf("gnn: the loss is not finite in epoch %d: lower the rate, or normalise the features", i+1)
		}
		trainLoss, valLoss := float64(losses[0][0]), float64(losses[0][1])
		history.TrainLoss = append(history.TrainLoss, trainLoss)
		if validating {
			history.ValLoss = append(history.ValLoss, valLoss)
		}
		if valLoss < lowest || !validating {
			lowest, history.BestEpoch = valLoss, i
			if best, err = device.Read(ops.Optimised(state)...); err != nil {
				return nil, err
			}
		}
		job.Report(i+1, tr.Epochs)
	}
	return best, nil
}

// traceEpoch maps Adam's state and the epoch's number to the two losses and
// the next state.
func (tr Training) traceEpoch(t *device.Trace, b *Binding, u units, state []*tensors.Tensor, seed uint64) []*graph.Node {
	states := ops.Unflatten(t.Arguments(state))
	i, split := t.Argument(device.Shape()), b.graph.Split()

	weights := ops.Values(states)
	trainLoss := b.meanLoss(t, split.Train, u.trace(t, b.model, weights), ops.NewRandom(t, seed).Fork(i))
	for k, gradient := range autodiff.Gradient(trainLoss, weights...) {
		states[k] = states[k].Step(graph.Add(gradient, graph.MulScalar(weights[k], *tr.WeightDecay)), i, tr.Rate)
	}
	valLoss := graph.ZerosLike(trainLoss)
	if len(split.Val) > 0 {
		valLoss = b.meanLoss(t, split.Val, u.trace(t, b.model, ops.Values(states)), nil)
	}
	return append([]*graph.Node{graph.Stack([]*graph.Node{trainLoss, valLoss}, 0)}, ops.Flatten(states)...)
}

// meanLoss traces the cross-entropy of some nodes on their joint receptive
// field. There is dropout unless random is nil.
func (b *Binding) meanLoss(t *device.Trace, nodes []int, weights []*graph.Node, random *ops.Random) *graph.Node {
	m := b.model
	p := &pass{trace: t, random: random, hops: make([]hop, max(m.hops, 1))}
	rows := oneGroup(nodes)
	for l := m.hops - 1; l >= 0; l-- {
		var w *wiring
		rows, w = expand(b.graph, rows)
		p.hops[l] = newFlatHop(p, w, len(rows.nodes))
	}
	inputs := p.padded(rows.nodes)
	p.setDegrees(b.graph, inputs)
	logits := b.logits(p, inputs, weights)

	labels := make([]int, len(nodes))
	for row, v := range nodes {
		labels[row] = b.graph.Labels()[v]
	}
	return graph.DivScalar(ops.CrossEntropy(logits, ops.OneHot(t, labels, m.classes, ops.Dim(logits, 0))), len(nodes))
}
