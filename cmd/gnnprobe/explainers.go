package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

const (
	defaultExplainer = "deletion"
	explainerNames   = "deletion,shapley,counterfactual,subgraph,gnnexplainer,pgexplainer,learned," +
		"saliency,integrated-gradients,occlusion,attention,pagerank,random"
)

// explainerFlags choose an explainer, and set its options.
type explainerFlags struct {
	Method     *string   `enum:"${explainers}" placeholder:"NAME" help:"One of ${explainers}. The default is deletion."`
	Class      *string   `placeholder:"NAME" help:"The class to explain. The default is the one predicted for each node."`
	TopK       *count    `placeholder:"K" help:"Keep each node's K most important edges or links. The default is all."`
	Score      string    `placeholder:"log-odds|logit|probability" help:"What the weights measure. The default is log-odds."`
	Reach      *count    `placeholder:"HOPS" help:"How far from a node deletion looks. The default is the model's hops, or 3 if over 4."`
	Samples    *count    `placeholder:"N" help:"The coalitions of shapley for each node. The default is at least 10000."`
	Insertions bool      `help:"Let a counterfactual add links too."`
	MostLinks  *count    `placeholder:"N" help:"The most links in a counterfactual (any by default) or a subgraph (64)."`
	Effort     *positive `placeholder:"1" help:"Multiplies the work of proving a counterfactual or a subgraph minimal."`
	Keep       *float64  `placeholder:"0" help:"The share of the class's probability that a subgraph must keep too."`
	Epochs     *count    `placeholder:"N" help:"The default is 200 for gnnexplainer, and 30 for pgexplainer and learned."`
	InitStd    *float64  `placeholder:"S" help:"Deviation of gnnexplainer's first logits. The default is sqrt(2 / nodes)."`
	Steps      *count    `placeholder:"N" help:"The points of integrated-gradients. The default is 50."`
	Memory     *count    `placeholder:"2048" help:"The memory budget in MB."`
}

func (f explainerFlags) method() string { return *cmp.Or(f.Method, new(defaultExplainer)) }

func (f explainerFlags) checkFlags() error {
	if f.Method == nil && (f.Epochs != nil || f.InitStd != nil) {
		return fmt.Errorf("the default method is %s, which takes neither --epochs nor --init-std: add --method gnnexplainer",
			defaultExplainer)
	}
	searches := []string{"counterfactual", "subgraph"}
	return checkMethodFlags(f.method(), []methodFlag{
		{"class", f.Class != nil, explainersBut("pgexplainer", "learned", "attention")},
		{"top-k", f.TopK != nil, explainersBut(searches...)},
		{"score", f.Score != "", []string{"deletion", "shapley", "saliency", "integrated-gradients", "occlusion"}},
		{"reach", f.Reach != nil, []string{"deletion"}},
		{"samples", f.Samples != nil, []string{"shapley"}},
		{"insertions", f.Insertions, []string{"counterfactual"}},
		{"most-links", f.MostLinks != nil, searches},
		{"effort", f.Effort != nil, searches},
		{"keep", f.Keep != nil, []string{"subgraph"}},
		{"epochs", f.Epochs != nil, []string{"gnnexplainer", "pgexplainer", "learned"}},
		{"init-std", f.InitStd != nil, []string{"gnnexplainer"}},
		{"steps", f.Steps != nil, []string{"integrated-gradients"}},
		{"memory", f.Memory != nil, explainersBut("counterfactual", "subgraph", "pagerank")},
	})
}

func explainersBut(others ...string) []string {
	return slices.DeleteFunc(strings.Split(explainerNames, ","), func(name string) bool { return slices.Contains(others, name) })
}

func (f explainerFlags) explainer() explain.Explainer {
	var labels gnn.Labels
	if f.Class != nil {
		labels = gnn.Class(*f.Class)
	}
	topK, epochs, score, memory := f.TopK.or(0), f.Epochs.or(0), explain.Score(f.Score), f.Memory.or(0)<<20
	most, effort := f.MostLinks.or(0), float64(*cmp.Or(f.Effort, new(positive(0))))
	return map[string]explain.Explainer{
		"deletion":       explain.Deletion{TopK: topK, Reach: f.Reach.or(0), Score: score, Labels: labels, Memory: memory},
		"shapley":        explain.Shapley{TopK: topK, Samples: f.Samples.or(0), Score: score, Labels: labels, Memory: memory},
		"counterfactual": explain.Counterfactual{Insertions: f.Insertions, Most: most, Effort: effort, Labels: labels},
		"subgraph":       explain.Subgraph{Keep: *cmp.Or(f.Keep, new(0.0)), Most: most, Effort: effort, Labels: labels},
		"gnnexplainer":   explain.GNNExplainer{TopK: topK, Epochs: epochs, InitStd: f.InitStd, Labels: labels, Memory: memory},
		"pgexplainer":    explain.PGExplainer{TopK: topK, Epochs: epochs, Memory: memory},
		"learned":        explain.Learned{TopK: topK, Epochs: epochs, Memory: memory},
		"saliency":       explain.Saliency{TopK: topK, Score: score, Labels: labels, Memory: memory},
		"occlusion":      explain.Occlusion{TopK: topK, Score: score, Labels: labels, Memory: memory},
		"attention":      explain.Attention{TopK: topK},
		"pagerank":       explain.PageRank{TopK: topK, Labels: labels},
		"random":         explain.Random{TopK: topK, Labels: labels},
		"integrated-gradients": explain.IntegratedGradients{
			TopK: topK, Steps: f.Steps.or(explain.DefaultSteps), Score: score, Labels: labels, Memory: memory,
		},
	}[f.method()]
}
