package explain

import (
	"cmp"
	"context"
	"fmt"

	"github.com/gnnprobe/gnnprobe/internal/fewest"
	"github.com/gnnprobe/gnnprobe/internal/layout/coalition"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

// Subgraph finds the smallest connected subgraph around a node that is enough for its class:
// the model gives that class when every other link of the graph is deleted.
//
// Its masks are ByLink. They have those links, each with the weight 1 and touching the node or
// an earlier link, and a Search. A node that needs no link has the finding FeaturesDecide.
type Subgraph struct {
	// Keep is the share of the class's probability that must stay too. The default is 0.
	Keep float64
	// Most is the largest number of links to look for. The default is 64.
	Most int
	// Effort and Labels are as in Counterfactual.
	Effort float64
	Labels gnn.Labels
}

// WithDefaults returns e with every default written out.
func (e Subgraph) WithDefaults() Subgraph {
	e.Most, e.Effort, e.Labels = cmp.Or(e.Most, 64), cmp.Or(e.Effort, 1), cmp.Or(e.Labels, gnn.PredictedLabels)
	return e
}

func (Subgraph) String() string { return "Subgraph" }

// Explain implements Explainer.
func (e Subgraph) Explain(ctx context.Context, model *gnn.Binding, targets []int, job device.Job) (*Masks, error) {
	if e = e.WithDefaults(); !(e.Keep >= 0 && e.Keep <= 1) {
		return nil, fmt.Errorf("explain: a subgraph keeps a share of the probability, from 0 to 1, not %v", e.Keep)
	}
	if err := checkSearch("a subgraph", e.Most, e.Effort); err != nil {
		return nil, err
	}
	s, err := startGames(e.String(), model, targets, 1, e.Labels, DefaultMemory, job)
	if err != nil {
		return nil, err
	}
	return s.eachTarget(ctx, job, func(r *coalition.Runner, mask *Mask) error {
		gap := fewest.Change{Class: mask.Class, Gain: true}.Gap
		if hasClass := gap; e.Keep > 0 {
			const slack = 1e-5 // or the whole graph might miss a share of 1
			wanted := float32(e.Keep-slack) * Probability.on(s.clean.Row(mask.Node), mask.Class)
			gap = func(logits []float32) float32 {
				return max(hasClass(logits), wanted-Probability.on(logits, mask.Class))
			}
		}
		found, err := fewest.Subgraph(ctx, r, fewest.Goal{Target: mask.Node, Gap: gap, Most: e.Most, Effort: e.Effort})
		if mask.take(found); found.Found && len(found.Links) == 0 {
			mask.Search.Finding = FeaturesDecide
		}
		return err
	})
}
