package gnn

import (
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

// epochs is a training in progress.
type epochs struct {
	state    []*tensors.Tensor // Adam's
	step     *device.Program   // from the state and the epoch's number to the loss and the next state
	validate *device.Program   // from the weights to the loss; nil without validation nodes

	history *History
	best    [][]float32
	lowest  float64
}

// run returns the weights to keep, in the order of Model.Tensors. An epoch's
// weights are validated on one core while another takes the next step.
func (tr Training) run(ctx context.Context, b *Binding, u units, job device.Job, history *History) ([][]float32, error) {
	e := &epochs{state: ops.StartAdam(b.model.Tensors()), history: history, lowest: math.Inf(1)}
	defer e.close()
	if err := e.compile(ctx, tr, b, u, job); err != nil {
		return nil, err
	}
	for i := range tr.Epochs {
		var next []*tensors.Tensor
		err := job.Together(ctx, e.review, func() (err error) {
			next, err = e.step.Run(append(slices.Clip(e.state), tensors.FromScalar(float32(i)))...)
			return err
		})
		if err != nil {
			device.Free(next...)
			return nil, err
		}
		if err := e.advance(next); err != nil {
			return nil, err
		}
		job.Report(i+1, tr.Epochs)
	}
	err := e.review()
	return e.best, err
}

func (e *epochs) compile(ctx context.Context, tr Training, b *Binding, u units, job device.Job) error {
	return job.Together(ctx, func() (err error) {
		e.step, err = job.On().Compile(func(t *device.Trace) []*graph.Node { return tr.traceStep(t, b, u, e.state, job.Seed) })
		return err
	}, func() (err error) {
		if nodes := b.graph.Split().Val; len(nodes) > 0 {
			e.validate, err = job.On().Compile(func(t *device.Trace) []*graph.Node {
				return []*graph.Node{b.meanLoss(t, nodes, u.trace(t, b.model, t.Arguments(ops.Optimised(e.state))), nil)}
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
	if epoch < 0 {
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
	return fmt.Errorf("gnn: the loss is not finite in epoch %d: lower the rate, or normalise the features", len(e.history.TrainLoss))
}

func (e *epochs) close() {
	device.Free(e.state...)
	for _, p := range []*device.Program{e.step, e.validate} {
		if p != nil {
			p.Close()
		}
	}
}

func (tr Training) traceStep(t *device.Trace, b *Binding, u units, state []*tensors.Tensor, seed uint64) []*graph.Node {
	states := ops.Unflatten(t.Arguments(state))
	i, weights := t.Argument(device.Shape()), ops.Values(states)
	loss := b.meanLoss(t, b.graph.Split().Train, u.trace(t, b.model, weights), ops.NewRandom(t, seed).Fork(i))
	for k, gradient := range autodiff.Gradient(loss, weights...) {
		states[k] = states[k].Step(graph.Add(gradient, graph.MulScalar(weights[k], *tr.WeightDecay)), i, tr.Rate)
	}
	return append([]*graph.Node{loss}, ops.Flatten(states)...)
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
