package attack

import (
	"cmp"
	"math"
	"slices"

	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

// broken is the worth of a misclassified target.
const broken = 1

// valuation gives a target its worth to Search. One that is still right is worth
// less than a broken one, and more the closer it is to breaking.
type valuation struct {
	labels []int
	scale  float32
	stakes []int32 // what each node counts for, out of fullStake
}

// Stakes are whole numbers, so that equal sums of them compare equal.
const fullStake = 100

// newValuation takes its scale from the clean margins, so any model's logits suit it.
//
// A narrow prediction is often wrong already, and changing it may mend it. So
// where labels are predictions, a node's stake grows with its margin.
func newValuation(s Scene, clean *gnn.Prediction) valuation {
	var margins []float32
	for v, class := range clean.Labels() {
		margins = append(margins, gnn.Margin(clean.Row(v), class))
	}
	median := max(slices.Sorted(slices.Values(margins))[len(margins)/2], 1e-6)
	m := valuation{labels: s.Labels, scale: median / 5, stakes: slices.Repeat([]int32{fullStake}, len(margins))}
	for v, margin := range margins {
		if s.Predicted {
			m.stakes[v] = 1 + int32((fullStake-1)*math.Tanh(float64(2*margin/median)))
		}
	}
	return m
}

// of returns the worth of target v when it has those logits.
func (m valuation) of(v int, logits []float32) float32 {
	const credit = 0.7
	const rounding = 1e-5 // another order of summing could undo a lead this small
	if lead := gnn.Margin(logits, m.labels[v]) / m.scale; !(lead < -rounding) {
		return credit / (1 + lead)
	}
	return broken
}

// tally is what some flips achieve, or a change in that.
type tally struct {
	broken int // the stakes of the broken targets
	flips  int
	worth  float64
}

// change returns what is gained when a target that was worth before has that outcome.
func (m valuation) change(before float32, after outcome) tally {
	stake := int(m.stakes[after.node])
	return tally{
		broken: stake * (int(after.worth/broken) - int(before/broken)),
		worth:  float64(stake) / fullStake * float64(after.worth-before),
	}
}

func (t tally) plus(u tally) tally {
	return tally{t.broken + u.broken, t.flips + u.flips, t.worth + u.worth}
}

// beats prefers more broken targets, then fewer flips, and then more worth.
func (t tally) beats(u tally) bool {
	return cmp.Or(t.broken-u.broken, u.flips-t.flips, cmp.Compare(t.worth, u.worth)) > 0
}
