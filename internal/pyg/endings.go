package pyg

import (
	"math"
	"slices"

	"github.com/gomlx/gomlx/core/graph"
)

// squashing translates an element-wise function that may be the model's Ending.
func squashing(e Ending, f func(*graph.Node) *graph.Node) func(*translator) value {
	return func(t *translator) value {
		x := t.rows("input")
		y := t.mapped(x, f)
		t.endings[y.step] = ending{e, x.step}
		return y
	}
}

// normalising is squashing for a function along one axis.
func normalising(e Ending, f func(*graph.Node, ...int) *graph.Node) func(*translator) value {
	return func(t *translator) value {
		x := t.rows("input")
		axis := t.axis(x.shape, t.int("dim", 1)) // torch's own choice for a matrix
		y := t.mapped(x, func(in *graph.Node) *graph.Node { return f(in, x.shape.held(axis)) })
		if x.shape[axis] == x.shape.width() {
			t.endings[y.step] = ending{e, x.step}
		}
		return y
	}
}

func (t *translator) log() value {
	return t.changingEnding(graph.Log, map[Ending]Ending{EndSoftmax: EndLogSoftmax, EndSigmoid: EndLogSigmoid})
}

func (t *translator) exp() value {
	return t.changingEnding(graph.Exp, map[Ending]Ending{EndLogSoftmax: EndSoftmax, EndLogSigmoid: EndSigmoid})
}

// changingEnding applies f, which turns some endings into others.
func (t *translator) changingEnding(f func(*graph.Node) *graph.Node, into map[Ending]Ending) value {
	x := t.rows("input")
	y := t.mapped(x, f)
	if before := t.endings[x.step]; into[before.Ending] != "" {
		t.endings[y.step] = ending{into[before.Ending], before.logits}
	}
	return y
}

// Apply returns what forward returns, for logits in rows of the given width.
func (e Ending) Apply(logits []float32, width int) []float32 {
	if e == "" {
		return logits
	}
	output := make([]float32, 0, len(logits))
	for row := range slices.Chunk(logits, width) {
		total := logSumExp(row...)
		for _, z := range row {
			if e == EndSigmoid || e == EndLogSigmoid {
				total = logSumExp(0, z)
			}
			y := float64(z) - total
			if e == EndSoftmax || e == EndSigmoid {
				y = math.Exp(y)
			}
			output = append(output, float32(y))
		}
	}
	return output
}

func logSumExp(row ...float32) float64 {
	largest, sum := float64(slices.Max(row)), 0.0
	for _, z := range row {
		sum += math.Exp(float64(z) - largest)
	}
	return largest + math.Log(sum)
}
