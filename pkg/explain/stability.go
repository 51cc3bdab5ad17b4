package explain

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

// Stability says how far runs of an explainer, from different seeds, agree on
// the edges that a sparsity keeps. It is their Jaccard index: 1 if they are the
// same, and 0 if they share none. The mean is over the nodes and the pairs of
// runs in which some edge is kept, and is NaN if there are none.
func Stability(model *gnn.Binding, sparsity float64, runs ...*Masks) (float64, error) {
	if len(runs) < 2 {
		return 0, fmt.Errorf("explain: stability needs two runs or more, not %d", len(runs))
	}
	if err := checkSparsity(sparsity); err != nil {
		return 0, err
	}
	for _, run := range runs {
		if err := checkMasks(model, run); err != nil {
			return 0, err
		}
		if !slices.Equal(run.explained(), runs[0].explained()) {
			return 0, errors.New("explain: stability needs runs that explain the same nodes, in the same order")
		}
	}
	var sum, pairs float64
	r, kept := newReach(model), make([][]Edge, len(runs))
	for i := range runs[0].Nodes {
		for a, run := range runs {
			kept[a] = r.rank(run.Nodes[i]).kept(sparsity)
			inA := make(map[gnn.Edge]bool, len(kept[a]))
			for _, e := range kept[a] {
				inA[e.InGraph()] = true
			}
			for _, other := range kept[:a] {
				shared := 0
				for _, e := range other {
					if inA[e.InGraph()] {
						shared++
					}
				}
				if either := len(inA) + len(other) - shared; either > 0 {
					sum, pairs = sum+float64(shared)/float64(either), pairs+1
				}
			}
		}
	}
	return sum / pairs, nil
}

// UsesSeed reports whether e's masks may depend on the job's seed.
func UsesSeed(e Explainer) bool {
	switch e.(type) {
	case Saliency, IntegratedGradients, Occlusion, Attention, Deletion, Counterfactual, Subgraph, PageRank:
		return false
	}
	return true
}
