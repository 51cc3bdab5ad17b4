package audit

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/kernelext/tidy"
	"github.com/gnnprobe/gnnprobe/pkg/attack"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

// victim is one seed of a model that the flips are tried on.
type victim struct {
	name string
	on   func(lab.Data) lab.Model
}

// victims lists the model itself, and others from seeds that the attacker never saw.
func (a *auditor) victims() ([]victim, error) {
	own, clean := a.model.Model().Architecture(), a.Model.Data()
	architectures := []gnn.Architecture{own}
	for _, other := range []gnn.Architecture{gnn.GCN{}, gnn.GAT{}, gnn.SAGE{}} {
		if gnn.Name(other) != gnn.Name(own) {
			architectures = append(architectures, other)
		}
	}
	victims := []victim{{"the model", a.Model.On}}
	for i, architecture := range architectures {
		reading, err := gnn.ReadingFor(architecture, a.graph)
		if err != nil {
			return nil, err
		}
		for _, seed := range a.worst.outcome.VictimSeeds() {
			train := func(on lab.Data) lab.Model {
				training := gnn.Training{Scaling: a.model.Model().Scaling()}
				return lab.Train(on.ReadAs(reading), architecture).Seed(int(seed)).With(training)
			}
			if i == 0 {
				victims = append(victims, victim{"retrained", train(clean).On}, victim{"retrained on the edits", train})
			} else {
				victims = append(victims, victim{gnn.Name(architecture), train(clean).On})
			}
		}
	}
	return victims, nil
}

func (a *auditor) transfer(ctx context.Context) error {
	a.heading("How the edits transfer")
	if len(a.graph.Split().Train) == 0 {
		a.say("The graph has no training nodes, so no other model could be trained.")
		return nil
	}
	victims, err := a.victims()
	if err != nil {
		return err
	}
	names, graphs := []string{"none"}, []lab.Data{a.Model.Data()}
	for _, r := range a.largest {
		names, graphs = append(names, r.label), append(graphs, r.outcome.Data())
	}
	classes := make([][]int, len(graphs)*len(victims)) // the clean graph's come first
	failures := make([]error, len(classes))
	err = graphs[0].Lab().Each(ctx, "Training other models", len(classes), func(ctx context.Context, i int) error {
		p, err := victims[i%len(victims)].on(graphs[i/len(victims)]).LoadPrediction(ctx)
		if failures[i] = err; err == nil {
			classes[i] = p.Labels()
		}
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	// Some graphs do not suit some models, as negative weights do not suit a GCN.
	failed := map[string]error{}
	for i, err := range failures {
		if name := victims[i%len(victims)].name; err != nil && failed[name] == nil {
			failed[name] = err
			a.say("Left out, since it could not be trained on this graph: %s (%v).", name, err)
		}
	}

	t := tidy.New("attack", "victim", "harm")
	for i, after := range classes {
		v := i % len(victims)
		if failed[victims[v].name] != nil {
			continue
		}
		before := classes[v]
		s, changed := gnn.Score(after, a.graph, a.targets), attack.Changed(before, after, a.targets)
		t.Add(names[i/len(victims)], victims[v].name, harm(attack.Damage{MCR: s.MCR, Scores: s, Changed: changed}))
	}
	a.say("The same flips, against models that the attacker never saw, trained with the default settings: " +
		"the same architecture on the clean graph, then on the edited graph (poisoning), " +
		"and the other architectures on the clean graph.")
	if r := a.graph.Reading(); r.Weighted || r.Attributed {
		a.say("Of the edges' data, GCN uses only the weights, GAT only the attributes, and GraphSAGE neither.")
	}
	a.table(t.Pivot(tidy.By{"attack"}, tidy.By{"victim"}, "harm"), fmt.Sprintf(
		"The %s, in %%, with each attack at its largest budget. The other models give the mean ± deviation over %d seeds.",
		a.harmName(), attack.DefaultVictims))
	a.nameUseless(victims, classes)
	return nil
}

// nameUseless warns of the victims that would pass as robust, given their classes on the clean graph.
func (a *auditor) nameUseless(victims []victim, classes [][]int) {
	var useless []string
	for i, v := range victims {
		if classes[i] == nil {
			continue
		}
		verdict := gnn.Score(classes[i], a.graph, gnn.Judged(a.graph)).Verdict()
		if verdict != "" && !slices.Contains(useless, v.name) {
			useless = append(useless, v.name)
		}
	}
	if useless != nil {
		a.say("No better than the majority class on the clean graph, from one seed or more: %s.", strings.Join(useless, "; "))
	}
}
