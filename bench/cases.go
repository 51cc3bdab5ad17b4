package main

import (
	"slices"
	"strings"
)

// benchCase is a task, whose name is a key of tasks here and of TASKS in peers.py.
type benchCase struct {
	task, data, model string
	peers             []string
}

func (c benchCase) String() string { return c.task + " " + c.data + " " + c.model }

// each returns a case for every task, data set and model in the lists, which
// are separated by spaces.
func each(tasks, data, models string, peers ...string) (cases []benchCase) {
	for task := range strings.SplitSeq(tasks, " ") {
		for name := range strings.SplitSeq(data, " ") {
			for model := range strings.SplitSeq(models, " ") {
				cases = append(cases, benchCase{task, name, model, peers})
			}
		}
	}
	return cases
}

const (
	planetoid = "cora citeseer pubmed"
	public    = "texas " + planetoid + " chameleon"
	models    = "gcn gat sage"
)

var sections = []struct {
	title string
	cases []benchCase
}{
	{"Deleting links", slices.Concat(
		each("deletion", public, "gcn", "eager"),
		each("deletion", "cora pubmed", "gat sage"),
		each("exported-deletion", "cora", "sage-max gatv2-attributes gcn-3x16 gcn-3x256 cheb"),
		each("shapley counterfactual", planetoid, "gcn", "eager"),
		each("shapley counterfactual", "cora", "gat sage"),
		each("subgraph", "cora pubmed", "gcn"),
	)},
	{"GNNExplainer", slices.Concat(
		each("gnnexplainer", public, "gcn", "PyG", "eager", "compiled"),
		each("gnnexplainer", public, "gat sage", "eager", "compiled"), // PyG's GraphSAGE takes minutes for a node
		each("one-node", "cora pubmed", models, "PyG"),
	)},
	{"GNNExplainer on exported models", slices.Concat(
		each("exported", "cora", "gcn-weighted graphconv-weighted sage-max gatv2-attributes transformer gin residual sgc", "PyG"),
		each("exported", "cora", "sage-3-jk gcn-3x16 gcn-3x64 gcn-3x256 gat-3x64 cheb appnp", "PyG"),
	)},
	{"As a command and as a cell", slices.Concat(
		each("command", planetoid, "gcn", "eager"),
		each("cell", "cora pubmed", "gcn", "eager"),
	)},
	{"Loading and training", slices.Concat(
		each("load", public, "", "PyG"),
		each("load", "million", "", "NumPy"),
		each("train", public, models, "PyG"),
	)},
	{"Other explainers, and their metrics", slices.Concat(
		each("pgexplainer", "cora pubmed", models, "PyG"),
		each("saliency integrated-gradients occlusion", "cora pubmed", "gcn gat", "eager"),
		each("attention", "cora pubmed", "gat", "PyG"),
		each("learned random pagerank", "cora pubmed", "gcn"),
		each("fidelity curve", "cora pubmed", "gcn", "eager"),
	)},
	{"Attacks", slices.Concat(
		each("search quick-search prbcd grbcd", planetoid, "gcn", "PyG"),
		each("search", "cora", "gat sage"),
		each("pgd minmax meta", "cora", "gcn", "eager"),
		each("dice rewire", "cora pubmed", "gcn", "PyG"),
	)},
	{"t-SNE and RouteNet", slices.Concat(
		each("t-sne", "cora pubmed", "gcn", "scikit-learn"),
		each("iterative netxplain", "nsfnet", "", "eager"),
	)},
	{"Large graphs", slices.Concat(
		each("train", "pubmed-x10", "gcn", "PyG"),
		each("gnnexplainer", "pubmed-x10", "gcn", "eager", "compiled"),
		each("train gnnexplainer", "pubmed-x50 million", "gcn"),
	)},
	{"The machine", each("start-up add-in-cache add-in-memory multiply", "", "")},
}
