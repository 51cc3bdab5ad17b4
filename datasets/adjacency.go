package datasets

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// withEdgesOf returns g with the edges of an .npz file, and their weights and attributes.
func withEdgesOf(data []byte, g *graphs.Graph) (*graphs.Graph, error) {
	z := npzGraph{&draft{Data: g.Data()}, openArchive(data)}
	z.Links, z.Weights, z.Attributes, z.AttributeNames = nil, nil, nil, nil
	z.IgnoredWeights, z.ZeroWeights = 0, 0
	if z.readLinks(); g.Reading().Attributed {
		z.Attributes, z.AttributeNames = z.edgeMatrix(len(z.Links), attributeArrays...), g.AttributeNames()
		if len(z.Attributes) != g.NumAttributes() {
			z.fail("the model takes %d attributes for each edge, not %d", g.NumAttributes(), len(z.Attributes))
		}
	}
	if g.Reading().Weighted && z.Weights == nil {
		z.fail("there is no edge_weight, but the graph has weights")
	}
	if z.err != nil {
		return nil, z.err
	}
	edited, err := graphs.New(z.Data)
	if err != nil {
		return nil, err
	}
	was, is := g.Cleaning(), edited.Cleaning()
	if is.Weights > 0 && was.Weights == 0 || is.Mirrored > 0 && is.Mirrored < edited.NumLinks() && was.Mirrored == 0 {
		return nil, fmt.Errorf("it has %d weights other than 1 and %d one-way links, which no flips can give",
			is.Weights, is.Mirrored)
	}
	return edited, nil
}

// flipsToArchive returns the flips that turn g into the graph of an .npz file.
func flipsToArchive(data []byte, g *graphs.Graph) (flips graphs.Flips, _ error) {
	if !g.Reading().Cleans() {
		return flips, errors.New("the edges of an .npz file may differ in more than flips can say: use ReadEdited")
	}
	edited, err := withEdgesOf(data, g)
	if err != nil {
		return flips, err
	}
	return graphs.Flips{Insert: linksBeyond(edited, g), Delete: linksBeyond(g, edited)}, nil
}

func linksBeyond(g, other *graphs.Graph) []graphs.Link {
	return slices.DeleteFunc(slices.Collect(g.Links()), func(l graphs.Link) bool { return other.Linked(l.U, l.V) })
}
