package gnn

import (
	"slices"

	"github.com/gnnprobe/gnnprobe/pkg/task"
)

// droppedClasses counts the rare classes that a model all but never predicts, and
// the classes that it does predict. It compares each class's share of the
// predictions with its share of the training nodes, and so reads no other label.
func droppedClasses(t task.Task, predicted []int) (dropped, kept int) {
	const (
		rare  = 0.75 // of the largest class's nodes
		faint = 0.25 // of the share that the class should have
	)
	train := t.Split().Train
	others := task.AllBut(t, train) // a model may fit a rare class's training nodes, and still find no others
	if len(others) == 0 {
		others = train
	}
	counts := task.CountByClass(t.Labels(), train, len(t.Classes()))
	found, largest := task.CountByClass(predicted, others, len(counts)), slices.Max(counts)
	for class, count := range counts {
		expected := float64(count) / float64(len(train)) * float64(len(others))
		switch {
		case float64(found[class]) > faint*expected:
			kept++
		case count > 1 && float64(count) < rare*float64(largest):
			dropped++
		}
	}
	return dropped, kept
}
