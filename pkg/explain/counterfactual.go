package explain

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/gnnprobe/gnnprobe/internal/fewest"
	"github.com/gnnprobe/gnnprobe/internal/layout/coalition"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/task"
)

// Finding says how a search for a set of links ended.
type Finding string

// The findings. A mask has edges only with the first.
const (
	Found Finding = "found"
	// FeaturesDecide is for a node that has its class without any link.
	FeaturesDecide Finding = "its features decide"
	NoneFound      Finding = "none found"
)

// Search is the outcome of a search for the fewest links, as in a Counterfactual or a Subgraph.
type Search struct {
	Finding Finding
	// Proved says that no fewer links would do or, where none were found, that none would.
	Proved bool
	// Then is what the model says on the edited graph, if links were found.
	Then Answer
}

// Answer is what a model says of a node on some graph.
type Answer struct {
	Predicted int
	// Confidence is the probability of the class being explained, which need not be Predicted.
	Confidence float32
}

func answerOf(logits []float32, class int) Answer {
	return Answer{task.Predicted(logits, len(logits))[0], Probability.on(logits, class)}
}

// Counterfactual finds the fewest links whose deletion changes a node's class. For a class
// that the model does not predict, they are those that give the node that class.
//
// Its masks are ByLink. They have those links, each with the weight 1, and a Search.
type Counterfactual struct {
	// Insertions lets it add links too. A mask then may have links that the graph lacks.
	Insertions bool
	// Most is the largest number of links to look for. The default is any.
	Most int
	// Effort multiplies the work spent on proving a set minimal, which by default is some 50 ms at most.
	Effort float64
	// Labels is as in GNNExplainer.
	Labels gnn.Labels
}

// WithDefaults returns e with every default written out.
func (e Counterfactual) WithDefaults() Counterfactual {
	e.Effort, e.Labels = cmp.Or(e.Effort, 1), cmp.Or(e.Labels, gnn.PredictedLabels)
	return e
}

func (Counterfactual) String() string { return "Counterfactual" }

// Explain implements Explainer.
func (e Counterfactual) Explain(ctx context.Context, model *gnn.Binding, targets []int, job device.Job) (*Masks, error) {
	e = e.WithDefaults()
	if err := checkSearch("a counterfactual", e.Most, e.Effort); err != nil {
		return nil, err
	}
	s, err := startGames(e.String(), model, targets, 1, e.Labels, DefaultMemory, job)
	if err != nil {
		return nil, err
	}
	alone, err := model.PredictAlong(selfLoops(model), job)
	if err != nil {
		return nil, err
	}
	predicted, predictedAlone := s.clean.Labels(), alone.Labels()
	var senders sync.Map // by change, since a ranking takes a pass over the nodes
	return s.eachTarget(ctx, job, func(r *coalition.Runner, mask *Mask) error {
		v := mask.Node
		change := fewest.Change{Class: mask.Class, Gain: predicted[v] != mask.Class}
		flips := fewest.Flips{Goal: fewest.Goal{Target: v, Gap: change.Gap, Most: e.Most, Effort: e.Effort}}
		if e.Insertions {
			ranked, _ := senders.LoadOrStore(change, sync.OnceValue(func() []int { return change.Senders(s.clean) }))
			flips.Senders = ranked.(func() []int)()
		}
		found, err := flips.Find(ctx, r)
		if mask.take(found); !found.Found && predictedAlone[v] == predicted[v] {
			mask.Search.Finding = FeaturesDecide
		}
		return err
	})
}

// selfLoops returns the edges that are left when every link is deleted.
func selfLoops(model *gnn.Binding) []gnn.Edge {
	return slices.DeleteFunc(model.Graph().Edges(), func(e gnn.Edge) bool { return e.Source != e.Target })
}

func (m *Mask) take(found fewest.Result) {
	m.Search = &Search{Finding: NoneFound, Proved: found.Proved}
	if found.Found {
		m.Search.Finding, m.Search.Then = Found, answerOf(found.Logits, m.Class)
	}
	for _, l := range found.Links {
		m.Edges = append(m.Edges, linkEdge(l, 1))
	}
}
