// Package answers turns explanations into what a person reads: for each node a few
// sentences, a table of links and pictures, in the graph's own ids and class names.
package answers

import (
	"context"
	"maps"
	"slices"

	"github.com/gnnprobe/gnnprobe/kernelext/figure"
	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

// Few is the most nodes whose answers are printed, or drawn in one figure. A Page takes any number.
const Few = 10

// Answer is all that is said of one node.
type Answer struct {
	explain.Account
	// Why is the picture of the node's mask, and has the mask and the graph.
	Why figure.Explanation
	// Counterfactual is the same for its counterfactual, or nil if none was sought.
	Counterfactual *figure.Explanation
}

// Load returns an answer for each of the masks, in their order, with its counterfactual.
func Load(ctx context.Context, masks lab.Masks) ([]Answer, error) {
	all, err := withoutSearch(ctx, masks)
	if err != nil {
		return nil, err
	}
	return all, addCounterfactuals(ctx, masks.Model(), all)
}

// withoutSearch gives the answers counterfactuals only if that is what the masks are.
func withoutSearch(ctx context.Context, masks lab.Masks) ([]Answer, error) {
	pictures, err := Pictures(ctx, masks)
	if err != nil {
		return nil, err
	}
	accounts, err := masks.LoadAccounts(ctx)
	if err != nil {
		return nil, err
	}
	all := make([]Answer, len(accounts))
	for i, account := range accounts {
		if all[i] = (Answer{Account: account, Why: pictures[i]}); all[i].isCounterfactual() {
			all[i].Counterfactual = &pictures[i]
		}
	}
	return all, nil
}

func (a Answer) isCounterfactual() bool { return a.Why.Method == explain.Counterfactual{}.String() }

// addCounterfactuals searches for those that are missing, each for the class that its answer explains.
func addCounterfactuals(ctx context.Context, model lab.Model, all []Answer) error {
	nodesBy, answerOf := map[gnn.Labels][]int{}, map[int]*Answer{}
	for i, a := range all {
		labels := gnn.PredictedLabels
		if a.Class != a.Predicted {
			labels = gnn.Class(a.Why.Graph.ClassName(a.Class))
		}
		if a.Counterfactual == nil {
			nodesBy[labels], answerOf[a.Node] = append(nodesBy[labels], a.Node), &all[i]
		}
	}
	for _, labels := range slices.Sorted(maps.Keys(nodesBy)) {
		pictures, err := Pictures(ctx, lab.Explain(model, explain.Counterfactual{Labels: labels}, nodesBy[labels]...))
		if err != nil {
			return err
		}
		for _, picture := range pictures {
			answerOf[picture.Mask.Node].Counterfactual = &picture
		}
	}
	return nil
}
