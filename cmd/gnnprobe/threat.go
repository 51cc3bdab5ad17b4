package main

import (
	"github.com/gnnprobe/gnnprobe/pkg/attack"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

type threatFlags struct {
	Targets    *string   `placeholder:"3,7,100-200" help:"The nodes to misclassify. The default is the test nodes, or all on a graph without labels."`
	Labels     string    `placeholder:"true|predicted" help:"Whose labels the attacker sees. The default is true, or predicted on a graph without labels."`
	Only       string    `placeholder:"insert|delete" help:"Allow one kind of flip."`
	PerDegree  *positive `placeholder:"X" help:"Cap the flips at each node to X times its degree, rounded down."`
	Controlled *string   `placeholder:"3,7,100-200" help:"The attacker's nodes. Each flip needs one as an end."`
}

func (f threatFlags) threat(g *graphs.Graph) (threat attack.Threat, err error) {
	threat.Labels, threat.Limits.Only = gnn.Labels(f.Labels), attack.Action(f.Only)
	if f.PerDegree != nil {
		threat.Limits.PerDegree = float64(*f.PerDegree)
	}
	if threat.Limits.Controlled, err = parseNodes("--controlled", f.Controlled, g); err != nil {
		return threat, err
	}
	threat.Targets, err = parseNodes("--targets", f.Targets, g)
	return threat, err
}
