package explain

import (
	"fmt"

	"github.com/gomlx/gomlx/core/graph"
)

// Score is the output of the model whose changes an explainer attributes.
type Score string

// The scores of the class being explained.
const (
	// LogOdds is log(p / (1-p)), for the class's probability p. It moves as p
	// does, but does not flatten out where the model is sure.
	LogOdds Score = "log-odds"
	// Logit ignores the other classes. PyG attributes it for a model that returns logits.
	Logit Score = "logit"
)

// of returns the scores [1, rows] of logits [rows, classes].
func (s Score) of(logits, oneHot *graph.Node) *graph.Node {
	z := graph.Transpose(logits, 0, 1)
	own := graph.ReduceAndKeep(graph.Mul(z, oneHot), graph.ReduceSum, 0)
	switch s {
	case Logit:
		return own
	case LogOdds, "":
		const absent = -1e30
		others := graph.Add(z, graph.MulScalar(oneHot, absent))
		shift := graph.StopGradient(graph.ReduceAndKeep(others, graph.ReduceMax, 0))
		return graph.Sub(graph.Sub(own, shift), graph.Log(graph.ReduceAndKeep(graph.Exp(graph.Sub(others, shift)), graph.ReduceSum, 0)))
	}
	panic(fmt.Errorf("explain: unknown score %q: use %s or %s", string(s), LogOdds, Logit))
}
