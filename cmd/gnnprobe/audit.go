package main

import (
	"cmp"
	"errors"
	"slices"

	"github.com/gnnprobe/gnnprobe/kernelext/audit"
	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/pkg/attack"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

type auditCommand struct {
	dataFlags
	knownFlags
	threatFlags
	Weights string    `xor:"model" placeholder:"FILE" help:"The model, as in predict. Without it, one is trained."`
	Model   string    `xor:"model" placeholder:"gcn|gat|sage|gin|gatv2|appnp" help:"The model to train. The default is gcn."`
	Budgets []float64 `placeholder:"0.01,0.02,0.05" help:"Total flips as shares of the links."`
	Attacks []string  `enum:"${attacks}" placeholder:"NAME" help:"Some of ${attacks}. The control, dice, always runs."`
	Out     string    `required:"" placeholder:"FILE" help:"Where the page goes."`
}

func (c auditCommand) Run(a *app) error {
	model, b, err := c.model(a)
	if err != nil {
		return err
	}
	plan := audit.Audit{Model: model, Budgets: c.Budgets}
	if plan.Threat, err = c.threat(b.Graph()); err != nil {
		return err
	}
	if c.Attacks != nil {
		plan.Attacks = func(budget float64) (methods []attack.Method) {
			for _, name := range c.Attacks {
				methods = append(methods, attackCommand{Method: name, Budget: &budget}.method(b.Graph()))
			}
			return methods
		}
	}
	report, err := plan.Load(a.ctx)
	if err != nil {
		return err
	}
	if err := save(c.Out, report.WriteHTML); err != nil {
		return err
	}
	return a.print(slices.Concat(findings(b, report.Worst), circumstances(b.Graph(), report.Worst))...)
}

func (c auditCommand) model(a *app) (lab.Model, *gnn.Binding, error) {
	if c.Weights != "" {
		return modelFlags{c.dataFlags, c.Weights, c.knownFlags}.load(a)
	}
	if c.Layers != nil || c.CleanedGraph {
		return lab.Model{}, nil, errors.New("--layers and --cleaned-graph are for --weights")
	}
	architecture, err := gnn.Options{Kind: cmp.Or(c.Model, "gcn"), Activation: gnn.Activation(c.Activation)}.Architecture()
	if err != nil {
		return lab.Model{}, nil, err
	}
	data, _, err := c.load(a)
	if err != nil {
		return lab.Model{}, nil, err
	}
	model := lab.Train(data, architecture).Seed(a.Seed).With(gnn.Training{Scaling: gnn.Scaling(c.Features)})
	b, err := model.Load(a.ctx)
	return model, b, err
}
