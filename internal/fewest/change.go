package fewest

import (
	"cmp"
	"slices"

	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

// Change is the usual goal: that a node loses a class or, with Gain, that it has it.
type Change struct {
	Class int
	Gain  bool
}

// Gap is for Goal.Gap. It asks for a lead that another order of summing could not undo.
func (c Change) Gap(logits []float32) float32 {
	if c.Gain {
		return Rounding(logits) - gnn.Margin(logits, c.Class)
	}
	return Rounding(logits) + gnn.Margin(logits, c.Class)
}

// Rounding returns how far apart two orders of summing may put a node's logits.
func Rounding(logits []float32) float32 {
	var largest float32 = 1
	for _, z := range logits {
		largest = max(largest, z, -z)
	}
	return 4e-6 * largest
}

// Senders is for Flips.Senders. It returns the nodes whose own logits are furthest along the change.
func (c Change) Senders(p *gnn.Prediction) []int {
	const most = 1024
	nodes, gaps := make([]int, len(p.Logits)/p.Classes), make([]float32, len(p.Logits)/p.Classes)
	for v := range nodes {
		nodes[v], gaps[v] = v, c.Gap(p.Row(v))
	}
	slices.SortStableFunc(nodes, func(u, v int) int { return cmp.Compare(gaps[u], gaps[v]) })
	return slices.Clone(nodes[:min(len(nodes), most)])
}
