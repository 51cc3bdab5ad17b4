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
		field{"cleaning", g.Cleaning().String()}, noteField(g.Notes()))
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
