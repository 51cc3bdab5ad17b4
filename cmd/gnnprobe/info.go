package main

import (
	"strings"
)

type infoCommand struct{ dataFlags }

func (c infoCommand) Run(a *app) error {
	_, g, err := c.loadQuietly(a)
	if err != nil {
		return err
	}
	s := g.Summary()
	return a.print(field{"name", g.Name()}, field{"nodes", s.Nodes}, field{"edges", s.Edges},
		field{"intra_class_edges", s.IntraClassEdges}, field{"inter_class_edges", s.InterClassEdges},
		field{"classes", s.Classes}, field{"features", s.Features}, field{"train", s.Train}, field{"val", s.Val}, field{"test", s.Test},
		field{"links", g.NumLinks()}, field{"self_loops", g.NumSelfLoops()}, field{"repeats", g.NumRepeats()},
		field{"directed", g.Directed()}, field{"weighted", g.Reading().Weighted},
		field{"edge_attributes", g.NumAttributes()},
		field{"cleaning", g.Cleaning().String()}, noteField(append(g.Notes(), advice(g)...)))
}

// noteLines prints as lines under one name, and as a list in JSON.
type noteLines []string

func (n noteLines) String() string { return strings.Join(n, "\n") }

func noteField(notes []string) field {
	if notes == nil {
		return field{"notes", ""}
	}
	return field{"notes", noteLines(notes)}
}
