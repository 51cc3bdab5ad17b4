package attack

import (
	"math"

	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Evaluation says which model an attack is scored against.
type Evaluation string

// The evaluations.
const (
	Evasion   Evaluation = "evasion"   // the model is unchanged
	Poisoning Evaluation = "poisoning" // the victim is trained on the edited graph
)

// Result is an attack and its damage.
type Result struct {
	Method string
	Flips  graphs.Flips
	// Gamma is the one that Rewire or DICE used, and NaN for any other method.
	Gamma float64
	// Links is the number of links before the attack.
	Links int
	// Important is the number of nodes that flips could join.
	Important int
	// Interrupted says that the flips are the best found before a cancellation.
	Interrupted bool

	Targets    []int
	Labels     gnn.Labels
	Limits     Limits
	Evaluation Evaluation
	Victim     string
	// Verdict is gnn.Scores.Verdict for the victim on the clean graph's gnn.Judged nodes.
	// Unless it is empty, little damage is no sign of robustness.
	Verdict string
	// Damage is, under poisoning, the mean of Victims.
	Damage
	// Victims has the damage to each victim of poisoning, and is nil for evasion.
	Victims []VictimDamage
	// AdaptedMCR is MCR under Plan.Adapted, or NaN if there is none.
	AdaptedMCR float64

	Seed    uint64
	Backend string
}

// Damage is what flips do to the targets, in percent.
type Damage struct {
	// CleanMCR and MCR are the misclassification rates before and after, always
	// against the true labels. They are NaN if no target has one.
	CleanMCR, MCR float64
	// CleanScores and Scores give those rates in detail.
	CleanScores, Scores gnn.Scores
	// Changed is the share whose predicted class changed. It needs no labels.
	Changed float64
}

func newDamage(before, after gnn.Scores, changed float64) Damage {
	return Damage{CleanMCR: before.MCR, MCR: after.MCR, CleanScores: before, Scores: after, Changed: changed}
}

// Changed returns the percentage of the targets whose class differs between two predictions.
func Changed(before, after, targets []int) float64 {
	changed := 0
	for _, v := range targets {
		if before[v] != after[v] {
			changed++
		}
	}
	return 100 * float64(changed) / float64(len(targets))
}

// Labelled reports whether any target has a true label, and so whether there is an MCR.
func (d Damage) Labelled() bool { return d.Scores.Nodes > 0 }

// Share returns the total flips as a percentage of the links.
func (r *Result) Share() float64 { return r.percent(r.Flips.Total()) }

// EDR returns the edge difference rate: the net change as a percentage of the
// links. It is not a budget, since insertions and deletions cancel in it.
func (r *Result) EDR() float64 { return math.Abs(r.percent(r.Flips.Net())) }

func (r *Result) percent(n int) float64 { return 100 * float64(n) / float64(max(r.Links, 1)) }
