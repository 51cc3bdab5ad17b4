package main

import (
	"cmp"
	"errors"
	"io"

	"github.com/gnnprobe/gnnprobe/datasets"
	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/pkg/attack"
	"github.com/gnnprobe/gnnprobe/pkg/embedding"
	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

type attackCommand struct {
	modelFlags
	threatFlags
	Method     string    `default:"search" enum:"${attacks}" help:"One of ${attacks}."`
	Budget     *float64  `xor:"budget" placeholder:"0.05" help:"Total flips as a share of the links, rounded down. The default is 0.05."`
	Flips      *count    `xor:"budget" placeholder:"N" help:"The budget as a number of flips."`
	Effort     *positive `placeholder:"1" help:"Multiplies the work of search."`
	Steering   string    `placeholder:"gradients|masks|none" help:"What search follows. The default is gradients."`
	Block      *count    `placeholder:"N" help:"The pairs in a block of prbcd and grbcd. The default is at least 250000."`
	Loss       string    `placeholder:"ce|cw|margin|masked" help:"The default is ce for pgd and minmax, margin for prbcd, and masked for grbcd."`
	Gamma      *float64  `placeholder:"2" help:"Insertions over deletions, for rewire and dice; 0 and inf work too. The default is 2."`
	Insertions *int      `placeholder:"N" help:"With --deletions, in place of --budget and --gamma."`
	Deletions  *int      `placeholder:"N" help:"See --insertions."`
	Explainer  string    `default:"gnnexplainer" enum:"gnnexplainer,pgexplainer,learned" help:"What guides rewire: gnnexplainer, pgexplainer or learned."`
	TopK       *count    `placeholder:"K" help:"Edges kept for each node by rewire. The default is 2, or 1000 for pgexplainer."`
	Poison     string    `default:"none" enum:"none,model,deepwalk" help:"Score against a victim trained on the edited graph: model or deepwalk."`
	Victims    *count    `placeholder:"3" help:"How many victims --poison trains, from seeds that the attacker never saw. The default is 3."`
	Out        string    `placeholder:"FILE" help:"Where the flips go, as CSV; or, as NAME.npz, the edited edge_index."`
}

func (c attackCommand) Run(a *app) error {
	if err := c.checkFlags(); err != nil {
		return err
	}
	model, b, err := c.load(a)
	if err != nil {
		return err
	}
	if err := c.checkArrays(c.Out, b.Graph()); err != nil {
		return err
	}
	threat, err := c.threat(b.Graph())
	if err != nil {
		return err
	}
	method := c.method(b.Graph())
	guides := lab.Guides(model, method, c.explainer(), threat.WithDefaults(b.Graph()).Targets)
	outcome := lab.Attack(model, method, guides...).Under(threat).Victims(c.Victims.or(attack.DefaultVictims))
	switch c.Poison {
	case "model":
		outcome = outcome.Poison(attack.Retrained{Architecture: b.Model().Architecture(), Training: gnn.Training{Scaling: b.Model().Scaling()}})
	case "deepwalk":
		outcome = outcome.Poison(embedding.DeepWalk{})
	}
	r, err := outcome.Load(a.ctx)
	if err != nil {
		return err
	}
	write := datasets.WriteFlips
	if isNPZ(c.Out) {
		write = writeEditedArrays
	}
	if err := save(c.Out, func(w io.Writer) error { return write(w, b.Graph(), r.Flips) }); err != nil {
		return err
	}
	err = a.print(attackFields(b, r)...)
	if err == nil && r.Interrupted {
		err = errors.New("interrupted: the result is the best so far")
	}
	return err
}

func (c attackCommand) checkFlags() error {
	if c.Victims != nil && c.Poison == "none" {
		return errors.New("--victims is for --poison")
	}
	if (c.Insertions != nil || c.Deletions != nil) && (c.Budget != nil || c.Flips != nil || c.Gamma != nil) {
		return errors.New("give either a budget and --gamma, or --insertions and --deletions")
	}
	random, search, rewire := []string{"rewire", "dice"}, []string{"search"}, []string{"rewire"}
	return checkMethodFlags(c.Method, []methodFlag{
		{"gamma", c.Gamma != nil, random}, {"insertions", c.Insertions != nil, random}, {"deletions", c.Deletions != nil, random},
		{"loss", c.Loss != "", []string{"pgd", "minmax", "prbcd", "grbcd"}}, {"block", c.Block != nil, []string{"prbcd", "grbcd"}},
		{"effort", c.Effort != nil, search}, {"steering", c.Steering != "", search},
		{"top-k", c.TopK != nil, rewire}, {"explainer", c.Explainer != "gnnexplainer", rewire},
	})
}

func (c attackCommand) method(g *graphs.Graph) attack.Method {
	budget, loss, block := *cmp.Or(c.Budget, new(0.05)), attack.Loss(c.Loss), c.Block.or(0)
	if c.Flips != nil {
		budget = attack.BudgetOf(int(*c.Flips), g)
	}
	rewire := attack.Rewire{Budget: budget}
	if c.Insertions != nil || c.Deletions != nil {
		rewire = attack.Rewire{Insertions: *cmp.Or(c.Insertions, new(0)), Deletions: *cmp.Or(c.Deletions, new(0))}
	} else if c.Gamma != nil {
		rewire.Gamma = *c.Gamma
	}
	return map[string]attack.Method{
		"search": attack.Search{Budget: budget, Effort: float64(*cmp.Or(c.Effort, new(positive(0)))), Steering: attack.Steering(c.Steering)},
		"prbcd":  attack.PRBCD{Budget: budget, Block: block, Loss: loss}, "grbcd": attack.GRBCD{Budget: budget, Block: block, Loss: loss},
		"pgd": attack.PGD{Budget: budget, Loss: loss}, "minmax": attack.MinMax{Budget: budget, Loss: loss},
		"meta": attack.Meta{Budget: budget}, "rewire": rewire, "dice": attack.DICE(rewire),
	}[c.Method]
}

// explainer returns the one whose masks confine rewire.
func (c attackCommand) explainer() explain.Explainer {
	topK := count(2)
	if c.Explainer == "pgexplainer" {
		topK = 1000
	}
	return explainerFlags{Method: &c.Explainer, TopK: cmp.Or(c.TopK, &topK)}.explainer()
}
