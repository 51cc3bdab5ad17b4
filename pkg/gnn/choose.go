package gnn

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
	"github.com/gnnprobe/gnnprobe/pkg/task"
)

// chooser settles the options that only a training can: it trains a model with
// each value, and compares them on the validation nodes.
type chooser struct {
	architecture Architecture
	graph        *graphs.Graph
	task         task.Task
	job          device.Job
}

// candidate is a trained model, with its outputs for every item.
type candidate struct {
	fitted
	prediction *Prediction
}

func (c chooser) choose(ctx context.Context, tr Training) (fitted, error) {
	if tr.Scaling != "" && tr.ClassWeights != nil {
		return c.fit(ctx, tr, math.Inf(1))
	}
	best, err := c.chooseScaling(ctx, tr)
	if err != nil || tr.ClassWeights != nil {
		return best.fitted, err
	}
	dropped, kept := droppedClasses(c.task, best.prediction.Labels())
	if dropped == 0 {
		return best.fitted, nil
	}
	tr.Scaling, tr.ClassWeights = best.model.scaling, new(true)
	weighted, err := c.try(ctx, tr, math.Inf(1))
	if err != nil {
		return fitted{}, err
	}
	// A model of one class is of no use, however few its errors. For any other,
	// the weights must gain more in balanced error than they cost in plain error.
	plain, balanced := c.errors(best)
	weightedPlain, weightedBalanced := c.errors(weighted)
	if kept < 2 || balanced-weightedBalanced > weightedPlain-plain {
		return weighted.fitted, nil
	}
	return best.fitted, nil
}

func (c chooser) chooseScaling(ctx context.Context, tr Training) (candidate, error) {
	open := tr.Scaling == ""
	tr.Scaling = cmp.Or(tr.Scaling, Raw)
	first, err := c.try(ctx, tr, math.Inf(1))
	validation := len(c.task.Split().Val)
	if err != nil || !open || validation == 0 || isNormalized(c.graph.Features()) {
		return first, err
	}
	// Normalised features can take many more epochs, which are wasted on a model this far behind.
	hopeless := 1.3 * first.lowestLoss()
	tr.Scaling = Normalized
	second, err := c.try(ctx, tr, hopeless)
	if err != nil || second.lowestLoss() > hopeless {
		return first, err
	}
	// The errors decide, unless they are within chance of each other: then the loss does.
	chance := 100 * 2.5 / float64(validation) // two nodes, in percent
	firstError, firstBalanced := c.errors(first)
	secondError, secondBalanced := c.errors(second)
	gain := firstError - secondError
	if isOn(tr.ClassWeights) {
		gain = firstBalanced - secondBalanced
	}
	if gain > chance || gain > -chance && second.lowestLoss() < first.lowestLoss() {
		return second, nil
	}
	return first, nil
}

func (c chooser) fit(ctx context.Context, tr Training, hopeless float64) (fitted, error) {
	start, err := Untrained(c.architecture, c.graph, tr.Scaling, c.job.Seed)
	if err != nil {
		return fitted{}, err
	}
	return tr.fit(ctx, start, c.graph, hopeless, c.job)
}

func (c chooser) try(ctx context.Context, tr Training, hopeless float64) (candidate, error) {
	result, err := c.fit(ctx, tr, hopeless)
	if err != nil {
		return candidate{}, err
	}
	prediction, err := result.model.predict(c.graph, c.job)
	return candidate{result, prediction}, err
}

func (c candidate) lowestLoss() float64 { return c.history.ValLoss[c.history.BestEpoch] }

// errors returns the plain and the balanced error in percent, on the validation
// nodes, or on the training nodes if there are none.
func (c chooser) errors(of candidate) (plain, balanced float64) {
	nodes := c.task.Split().Val
	if len(nodes) == 0 {
		nodes = c.task.Split().Train
	}
	s := c.task.Score(of.prediction.Logits, of.prediction.Classes, nodes)
	return s.MCR, s.BalancedError
}

// isNormalized reports whether normalising would change nothing, as for one-hot features.
func isNormalized(x *graphs.Features) bool {
	normalized := x.Normalized()
	for v := range x.Rows() {
		_, before := x.Row(v)
		_, after := normalized.Row(v)
		if !slices.EqualFunc(before, after, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-6 }) {
			return false
		}
	}
	return true
}
