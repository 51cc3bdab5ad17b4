package gnn

import (
	"slices"

	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// countByClass counts the nodes of each class, by true or predicted labels.
func countByClass(labels, nodes []int, classes int) []int {
	counts := make([]int, classes)
	for _, v := range nodes {
		counts[labels[v]]++
	}
	return counts
}

// balancingWeights gives each class of the training nodes the same total weight.
// A class without any cannot be learned, and weighs as the largest does.
func balancingWeights(g *graphs.Graph) []float32 {
	counts := countByClass(g.Labels(), g.Split().Train, len(g.Classes()))
	weights, largest := slices.Repeat([]float32{1}, len(counts)), slices.Max(counts)
	for class, count := range counts {
		if count > 0 {
			weights[class] = float32(largest) / float32(count)
		}
	}
	return weights
}

// droppedClasses counts the rare classes that a model all but never predicts, and
// the classes that it does predict. It compares each class's share of the
// predictions with its share of the training nodes, and so reads no other label.
func droppedClasses(g *graphs.Graph, predicted []int) (dropped, kept int) {
	const (
		rare  = 0.75 // of the largest class's nodes
		faint = 0.25 // of the share that the class should have
	)
	train := g.Split().Train
	// A model may fit a rare class's training nodes, and still find no others.
	isTrain := make([]bool, g.NumNodes())
	for _, v := range train {
		isTrain[v] = true
	}
	others := slices.DeleteFunc(g.Nodes(), func(v int) bool { return isTrain[v] })
	if len(others) == 0 {
		others = train
	}
	counts := countByClass(g.Labels(), train, len(g.Classes()))
	found, largest := countByClass(predicted, others, len(counts)), slices.Max(counts)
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
