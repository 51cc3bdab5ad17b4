package datasets

import (
	"fmt"
	"slices"

	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// flipsToArchive returns the flips that turn g into the graph of an .npz file.
func flipsToArchive(data []byte, g *graphs.Graph) (flips graphs.Flips, _ error) {
	z := npzGraph{&draft{Nodes: g.NumNodes()}, openArchive(data)}
	if z.readLinks(); z.err != nil {
		return flips, z.err
	}
	edited, err := graphs.New(z.Data)
	if err != nil {
		return flips, err
	}
	was, is := g.Cleaning(), edited.Cleaning()
	if is.Weights > 0 && was.Weights == 0 || is.Mirrored > 0 && is.Mirrored < edited.NumLinks() && was.Mirrored == 0 {
		return flips, fmt.Errorf("it has %d weights other than 1 and %d one-way links, which no flips can give",
			is.Weights, is.Mirrored)
	}
	return graphs.Flips{Insert: linksBeyond(edited, g), Delete: linksBeyond(g, edited)}, nil
}

func linksBeyond(g, other *graphs.Graph) []graphs.Link {
	return slices.DeleteFunc(slices.Collect(g.Links()), func(l graphs.Link) bool { return other.Linked(l.U, l.V) })
}
