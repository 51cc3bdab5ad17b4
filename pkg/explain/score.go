package explain

import (
	"cmp"
	"fmt"
	"math"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/fewest"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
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
	// Probability is p itself.
	Probability Score = "probability"
)

func (s Score) check() error {
	if s != LogOdds && s != Logit && s != Probability {
		return fmt.Errorf("explain: unknown score %q: use %s, %s or %s", string(s), LogOdds, Logit, Probability)
	}
	return nil
}

// on returns the score of one row of logits, on the host.
func (s Score) on(logits []float32, class int) float32 {
	if s == Logit {
		return logits[class]
	}
	margin, others := gnn.Margin(logits, class), 0.0
	for c, z := range logits {
		if c != class {
			others += math.Exp(float64(z - logits[class] + margin))
		}
	}
	logOdds := float64(margin) - math.Log(others)
	if s == Probability {
		return float32(1 / (1 + math.Exp(-logOdds)))
	}
	return float32(logOdds)
}

// noise returns how far rounding alone can move the score of those logits.
func (s Score) noise(logits []float32, class int) float32 {
	if s == Probability {
		return fewest.Rounding(logits) * s.on(logits, class) / 4
	}
	return fewest.Rounding(logits)
}

// of returns the scores [1, rows] of logits [rows, classes].
func (s Score) of(logits, oneHot *graph.Node) *graph.Node {
	z := graph.Transpose(logits, 0, 1)
	own := graph.ReduceAndKeep(graph.Mul(z, oneHot), graph.ReduceSum, 0)
	if err := cmp.Or(s, LogOdds).check(); err != nil {
		panic(err) // for Device.Compile to catch
	}
	if s == Logit {
		return own
	}
	const absent = -1e30
	others := graph.Add(z, graph.MulScalar(oneHot, absent))
	shift := graph.StopGradient(graph.ReduceAndKeep(others, graph.ReduceMax, 0))
	sum := graph.ReduceAndKeep(graph.Exp(graph.Sub(others, shift)), graph.ReduceSum, 0)
	logOdds := graph.Sub(graph.Sub(own, shift), graph.Log(sum))
	if s == Probability {
		return graph.Sigmoid(logOdds)
	}
	return logOdds
}
