package main

import (
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// scores says how well a prediction fits the test nodes' labels.
func scores(g *graphs.Graph, p *gnn.Prediction) []field {
	return []field{{"mcr", p.MCR(g, g.Split().Test)}}
}
