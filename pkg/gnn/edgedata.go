package gnn

import (
	"errors"
	"fmt"

	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Errors for training a model on edge data that it has no use for.
var (
	ErrIgnoresWeights    = errors.New("would ignore the edge weights, which gcn and appnp use")
	ErrIgnoresAttributes = errors.New("would ignore the edge attributes, which gat and gatv2 use")
)

// ReadingFor returns g's reading without the weights or attributes that the
// architecture would ignore. Read in that way, g is accepted by Training.Fit.
func ReadingFor(a Architecture, g *graphs.Graph) (graphs.Reading, error) {
	r := g.Reading()
	if !r.Weighted && !r.Attributed {
		return r, nil
	}
	b, err := describe(a, ShapeOf(g))
	r.Weighted, r.Attributed = r.Weighted && b.network.ReadsWeights, r.Attributed && b.network.ReadsAttributes
	return r, err
}

// checkEdgeData refuses an architecture that would ignore a part of g's reading.
func checkEdgeData(a Architecture, g *graphs.Graph) error {
	const format = "gnn: %s %w: take one of those, or read the graph without %s"
	used, err := ReadingFor(a, g)
	switch asked := g.Reading(); {
	case err != nil:
		return err
	case asked.Weighted && !used.Weighted:
		return fmt.Errorf(format, Name(a), ErrIgnoresWeights, "Weighted")
	case asked.Attributed && !used.Attributed:
		return fmt.Errorf(format, Name(a), ErrIgnoresAttributes, "attributes")
	}
	return nil
}

func hasNegativeWeight(g *graphs.Graph) bool {
	for id := range g.NumEdges() {
		if g.Weight(id) < 0 {
			return true
		}
	}
	return false
}
