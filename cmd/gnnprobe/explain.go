package main

import (
	"io"

	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/pkg/explain"
)

type explainCommand struct {
	modelFlags
	Method  string   `default:"gnnexplainer" enum:"gnnexplainer,pgexplainer,learned,saliency,integrated-gradients,occlusion,attention,random" help:"gnnexplainer, pgexplainer, learned, saliency, integrated-gradients, occlusion, attention or random."`
	Targets *string  `placeholder:"3,7,100-200" help:"The nodes to explain. The default is all."`
	TopK    *count   `placeholder:"K" help:"Keep each node's K most important edges. The default is all."`
	Epochs  *count   `placeholder:"N" help:"The default is 200 for gnnexplainer, and 30 for pgexplainer and learned."`
	InitStd *float64 `placeholder:"S" help:"Deviation of gnnexplainer's first logits. The default is sqrt(2 / nodes)."`
	Steps   *count   `placeholder:"N" help:"The points of integrated-gradients. The default is 50."`
	Score   string   `placeholder:"log-odds|logit" help:"What saliency, integrated-gradients and occlusion attribute. The default is log-odds."`
	Memory  count    `default:"2048" help:"The memory budget in MB, for all but attention and random."`
	Out     string   `placeholder:"FILE" help:"Where the masks go, as CSV; or, as NAME.npz, as arrays."`
}

func (c explainCommand) Run(a *app) error {
	if err := c.checkFlags(); err != nil {
		return err
	}
	explainer := c.explainer()
	model, b, err := c.load(a)
	if err != nil {
		return err
	}
	targets, err := parseNodes("--targets", c.Targets, b.Graph())
	if err != nil {
		return err
	}
	if err := c.checkArrays(c.Out, b.Graph()); err != nil {
		return err
	}
	masks, err := lab.Explain(model, explainer, targets...).Load(a.ctx)
	if err != nil {
		return err
	}
	err = save(c.Out, func(w io.Writer) error {
		if !isNPZ(c.Out) {
			return masks.WriteCSV(w, b.Graph())
		}
		p, err := model.LoadPrediction(a.ctx)
		if err != nil {
			return err
		}
		return writeMaskArrays(w, masks, b.Graph(), p)
	})
	if err != nil {
		return err
	}
	return a.print(field{"data", b.Graph().Name()}, describe(b), field{"method", masks.Method}, field{"nodes", len(masks.Nodes)},
		field{"weights", masks.NumWeights()}, field{"important_nodes", len(masks.Important())}, field{"warning", masks.Warning},
		field{"seed", a.Seed}, field{"backend", masks.Backend})
}

func (c explainCommand) checkFlags() error {
	return checkMethodFlags(c.Method, []methodFlag{
		{"init-std", c.InitStd != nil, []string{"gnnexplainer"}},
		{"epochs", c.Epochs != nil, []string{"gnnexplainer", "pgexplainer", "learned"}},
		{"steps", c.Steps != nil, []string{"integrated-gradients"}},
		{"score", c.Score != "", []string{"saliency", "integrated-gradients", "occlusion"}},
	})
}

func (c explainCommand) explainer() explain.Explainer {
	topK, epochs, score, memory := c.TopK.or(0), c.Epochs.or(0), explain.Score(c.Score), int(c.Memory)<<20
	return map[string]explain.Explainer{
		"gnnexplainer":         explain.GNNExplainer{TopK: topK, Epochs: epochs, InitStd: c.InitStd, Memory: memory},
		"pgexplainer":          explain.PGExplainer{TopK: topK, Epochs: epochs, Memory: memory},
		"learned":              explain.Learned{TopK: topK, Epochs: epochs, Memory: memory},
		"saliency":             explain.Saliency{TopK: topK, Score: score, Memory: memory},
		"integrated-gradients": explain.IntegratedGradients{TopK: topK, Steps: c.Steps.or(explain.DefaultSteps), Score: score, Memory: memory},
		"occlusion":            explain.Occlusion{TopK: topK, Score: score, Memory: memory},
		"attention":            explain.Attention{TopK: topK},
		"random":               explain.Random{TopK: topK},
	}[c.Method]
}

func (n *count) or(otherwise int) int {
	if n == nil {
		return otherwise
	}
	return int(*n)
}
