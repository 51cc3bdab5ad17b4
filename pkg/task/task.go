// Package task says what a model predicts: which items there are, which nodes
// each is read from, what the right answers are, and how far off a model is.
//
// An item is a node, which is its own anchor. Training and scoring see only
// [Task], whose items may have any number of anchors.
package task

import (
	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Task is a set of items, numbered from 0, for each of which a model gives a row
// of outputs. It never changes, and the slices that it returns must not be written to.
type Task interface {
	// Len returns the number of items.
	Len() int
	// Anchors returns the nodes from which an item's outputs are read.
	Anchors(item int) []int
	// Split returns the training, validation and test items.
	Split() graphs.Split

	// Labels returns each item's class, or graphs.Unlabelled.
	Labels() []int
	// Classes returns the names of the classes.
	Classes() []string

	// Loss traces the mean loss of some labelled items. Row i of outputs is that
	// of items[i], and any further rows are padding.
	Loss(t *device.Trace, outputs *graph.Node, items []int) *graph.Node
	// Balanced returns the task in whose Loss each class of the training items
	// has the same total weight.
	Balanced() Task
	// Score judges every item's outputs, [Len(), width] by rows, on those of the
	// given items that have a label.
	Score(outputs []float32, width int, items []int) Scores
}

// Judged returns the items that a model is judged on: the test items, or all if
// there are none.
func Judged(t Task) []int {
	if test := t.Split().Test; len(test) > 0 {
		return test
	}
	return AllBut(t, nil)
}

// AllBut returns a new list of the items that are not among the given ones.
func AllBut(t Task, items []int) []int {
	given := make([]bool, t.Len())
	for _, item := range items {
		given[item] = true
	}
	others := make([]int, 0, t.Len())
	for item, isGiven := range given {
		if !isGiven {
			others = append(others, item)
		}
	}
	return others
}
