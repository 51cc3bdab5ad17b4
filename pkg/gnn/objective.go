package gnn

import (
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/layout/whole"
	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/task"
)

// objective is the loss that a training lowers.
type objective struct {
	// Bound counts the batch norms' running averages among its Learned weights,
	// since training carries them from epoch to epoch and keeps the best epoch's.
	engine.Bound
	architecture Architecture
	classes      int
	task         task.Task
	units        units
}

func newObjective(b *Binding) objective {
	o := objective{
		Bound: *engine.Of(b), architecture: b.model.architecture, classes: b.model.Classes(),
		task: task.OfNodes(b.Graph()),
	}
	o.Learned = slices.Clone(o.Learned)
	for _, s := range o.Buffers {
		if isRunningAverage(s) {
			o.Learned = append(o.Learned, s)
		}
	}
	return o
}

// validationLoss traces the loss of the validation items, as a trained model has it.
func (o objective) validationLoss(t *device.Trace, learned []*graph.Node) *graph.Node {
	items := o.task.Split().Val
	return o.task.Loss(t, o.outputs(t, o.anchors(items), learned, nil), items)
}

// trainingLoss traces the loss of the training items under dropout. It also
// returns the next values of the running averages, by their names.
func (o objective) trainingLoss(t *device.Trace, learned []*graph.Node, random *ops.Random) (
	loss *graph.Node, averages map[string]*graph.Node,
) {
	items := o.task.Split().Train
	nodes := o.anchors(items)
	if slices.ContainsFunc(o.Buffers, isRunningAverage) {
		nodes = append(nodes, task.AllBut(task.OfNodes(o.Graph), nodes)...)
		b := newBatch(o.Graph)
		o.architecture, averages = inBatch{o.architecture, b}, b.averages
	}
	return o.task.Loss(t, o.outputs(t, nodes, learned, random), items), averages
}

func (o objective) anchors(items []int) (nodes []int) {
	for _, item := range items {
		nodes = append(nodes, o.task.Anchors(item)...)
	}
	return nodes
}

// outputs traces the rows of some nodes on their joint receptive field.
func (o objective) outputs(t *device.Trace, nodes []int, learned []*graph.Node, random *ops.Random) *graph.Node {
	o.Forward = forward(o.architecture, o.classes)
	return whole.Around(t, &o.Bound, nodes, o.units.trace(t, o.Learned, learned), random)
}
