package gnn

import (
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
	"github.com/gnnprobe/gnnprobe/pkg/task"
)

// Scores says how well predicted classes fit the true labels of some nodes.
type Scores = task.Scores

// ClassScore is the share of a true class's nodes that are misclassified.
type ClassScore = task.ClassScore

// Scores scores the prediction on those of the nodes that have a true label in g.
func (p *Prediction) Scores(g *graphs.Graph, nodes []int) Scores {
	return task.OfNodes(g).Score(p.Logits, p.Classes, nodes)
}

// Score is Prediction.Scores for every node's class from any source. It has no AUC.
func Score(predicted []int, g *graphs.Graph, nodes []int) Scores {
	return task.OfNodes(g).ScoreClasses(predicted, nodes)
}

// MCR returns the misclassification rate in percent, over those of the nodes
// that have a true label in g. It is NaN if none has.
func (p *Prediction) MCR(g *graphs.Graph, nodes []int) float64 { return MCR(p.Labels(), g, nodes) }

// MCR is Prediction.MCR for predicted classes from any source.
func MCR(predicted []int, g *graphs.Graph, nodes []int) float64 {
	return task.OfNodes(g).MCR(predicted, nodes)
}

// Judged returns the nodes that a model on g is judged on: the test nodes, or
// every node if there are none.
func Judged(g *graphs.Graph) []int { return task.Judged(task.OfNodes(g)) }

// MeanScores averages the scores of one or more models on the same nodes.
func MeanScores(all []Scores) Scores { return task.MeanScores(all) }

// AUC is [task.AUC], the area under the ROC curve.
func AUC(values []float64, positive []bool) float64 { return task.AUC(values, positive) }
