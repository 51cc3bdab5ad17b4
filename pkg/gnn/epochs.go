package gnn

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gomlx/gomlx/core/autodiff"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// Unless Training.Epochs is given, a training takes the usual epochs, and goes on
// until patience more have brought no lower validation loss.
const (
	usualEpochs = 200
	patience    = 30
	mostEpochs  = 5000
)

// epochs is a training in progress.
type epochs struct {
	state    []*tensors.Tensor // Adam's
	step     *device.Program   // from the state and the epoch's number to the loss and the next state
	validate *device.Program   // from the weights to the loss; nil without validation nodes

	given    int     // Training.Epochs
	hopeless float64 // a validation loss that earns no more than the usual epochs

	negativeWeights bool // whether the model reads any, which may explain a loss of NaN

	history History
	best    [][]float32
	lowest  float64
}

// run returns the weights to keep, in the order of the Learned weights. An epoch's
// weights are validated on one core while another takes the next step.
func (tr Training) run(ctx context.Context, o objective, hopeless float64, job device.Job) ([][]float32, History, error) {
	e := &epochs{
		state: ops.StartAdam(o.Tensors()), given: tr.Epochs, hopeless: hopeless,
		history: History{Backend: job.On().String()}, lowest: math.Inf(1),
		negativeWeights: o.ReadsWeights && hasNegativeWeight(o.Graph),
	}
	defer e.close()
	if err := e.compile(ctx, tr, o, job); err != nil {
		return nil, History{}, err
	}
	for i := 0; i < e.planned(); i++ {
		var next []*tensors.Tensor
		err := job.Together(ctx, e.review, func() (err error) {
			next, err = e.step.Run(append(slices.Clip(e.state), tensors.FromScalar(float32(i)))...)
			return err
		})
		if err != nil {
			device.Free(next...)
			return nil, History{}, err
		}
		if err := e.advance(next); err != nil {
			return nil, History{}, err
		}
		if i+1 == e.planned() { // if the last epoch is the best, more will follow
			if err := e.review(); err != nil {
				return nil, History{}, err
			}
		}
		job.Report(i+1, e.planned())
	}
	return e.best, e.history, nil
}

// planned returns the number of epochs, as far as it is known by now.
func (e *epochs) planned() int {
	if e.given > 0 || e.validate == nil || e.lowest > e.hopeless {
		return cmp.Or(e.given, usualEpochs)
	}
	return min(max(usualEpochs, e.history.BestEpoch+1+patience), mostEpochs)
}

func (e *epochs) compile(ctx context.Context, tr Training, o objective, job device.Job) error {
	return job.Together(ctx, func() (err error) {
		e.step, err = job.On().Compile(func(t *device.Trace) []*graph.Node { return tr.traceStep(t, o, e.state, job.Seed) })
		return err
	}, func() (err error) {
		if len(o.task.Split().Val) > 0 {
			e.validate, err = job.On().Compile(func(t *device.Trace) []*graph.Node {
				return []*graph.Node{o.validationLoss(t, t.Arguments(ops.Optimised(e.state)))}
			})
		}
		return err
	})
}

// advance takes the outputs of a step.
func (e *epochs) advance(outputs []*tensors.Tensor) error {
	device.Free(e.state...)
	defer device.Free(outputs[0])
	e.state = outputs[1:]
	loss, err := device.Read(outputs[0])
	if err != nil {
		return err
	}
	if e.history.TrainLoss = append(e.history.TrainLoss, float64(loss[0][0])); !finite(loss[0]) {
		return e.diverged()
	}
	return nil
}

// review keeps the latest epoch's weights if they are the best so far.
func (e *epochs) review() (err error) {
	epoch, weights := len(e.history.TrainLoss)-1, ops.Optimised(e.state)
	if epoch < len(e.history.ValLoss) { // there is none yet, or it has been reviewed
		return nil
	}
	if e.validate != nil {
		out, err := e.validate.Advance(nil, weights...)
		if err != nil {
			return err
		}
		if !finite(out[0]) {
			return e.diverged()
		}
		loss := float64(out[0][0])
		if e.history.ValLoss = append(e.history.ValLoss, loss); loss >= e.lowest {
			return nil
		}
		e.lowest = loss
	}
	e.history.BestEpoch = epoch
	e.best, err = device.Read(weights...)
	return err
}

func (e *epochs) diverged() error {
	remedy := "lower the rate, or normalise the features"
	if e.negativeWeights {
		remedy = "some edge weights are negative, and a GCN takes the root of their sum at each node; otherwise " + remedy
	}
	return fmt.Errorf("gnn: the loss is not finite in epoch %d: %s", len(e.history.TrainLoss), remedy)
}

func (e *epochs) close() {
	device.Free(e.state...)
	for _, p := range []*device.Program{e.step, e.validate} {
		if p != nil {
			p.Close()
		}
	}
}

func (tr Training) traceStep(t *device.Trace, o objective, state []*tensors.Tensor, seed uint64) []*graph.Node {
	states := ops.Unflatten(t.Arguments(state))
	i, weights := t.Argument(device.Shape()), ops.Values(states)
	loss, averages := o.trainingLoss(t, weights, ops.NewRandom(t, seed).Fork(i))
	for k, gradient := range autodiff.Gradient(loss, weights...) {
		if s := o.Learned[k]; s.Buffer {
			states[k].Value = cmp.Or(averages[s.Name], weights[k])
		} else {
			states[k] = states[k].Step(graph.Add(gradient, graph.MulScalar(weights[k], *tr.WeightDecay)), i, tr.Rate)
		}
	}
	return append([]*graph.Node{loss}, ops.Flatten(states)...)
}
