package audit

import (
	"context"

	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/kernelext/tidy"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

func (a *auditor) transfer(ctx context.Context) error {
	a.heading("How the edits transfer")
	if len(a.graph.Split().Train) == 0 {
		a.say("The graph has no training nodes, so no other model could be trained.")
		return nil
	}
	own, clean := a.model.Model().Architecture(), a.Model.Data()
	train := func(on lab.Data, architecture gnn.Architecture) lab.Model {
		return lab.Train(on, architecture).Seed(int(a.Worst.Seed) + 1).With(gnn.Training{Scaling: a.model.Model().Scaling()})
	}
	type victim struct {
		name string
		on   func(lab.Data) lab.Model
	}
	victims := []victim{
		{"the model", a.Model.On},
		{"retrained", train(clean, own).On},
		{"retrained on the edits", func(edited lab.Data) lab.Model { return train(edited, own) }},
	}
	for _, other := range []gnn.Architecture{gnn.GCN{}, gnn.GAT{}, gnn.SAGE{}} {
		if gnn.Name(other) != gnn.Name(own) {
			victims = append(victims, victim{gnn.Name(other), train(clean, other).On})
		}
	}
	names, graphs := []string{"none"}, []lab.Data{clean}
	for _, r := range a.largest {
		names, graphs = append(names, r.Method), append(graphs, r.outcome.Data())
	}

	rates := make([]float64, len(graphs)*len(victims))
	err := clean.Lab().Each(ctx, "Training other models", len(rates), func(ctx context.Context, i int) error {
		p, err := victims[i%len(victims)].on(graphs[i/len(victims)]).LoadPrediction(ctx)
		if err == nil {
			rates[i] = p.MCR(a.graph, a.Threat.Targets)
		}
		return err
	})
	if err != nil {
		return err
	}
	t := tidy.New("attack", "victim", "MCR (%)")
	for i, rate := range rates {
		t.Add(names[i/len(victims)], victims[i%len(victims)].name, rate)
	}
	a.say("The same flips, against models that the attacker never saw. Each is trained once, from another seed and with the default settings: " +
		"the same architecture on the clean graph, then on the edited graph (poisoning), and the other architectures on the clean graph.")
	a.table(t.Pivot(tidy.By{"attack"}, tidy.By{"victim"}, "MCR (%)"))
	return nil
}
