package lab

import (
	"fmt"
	"slices"

	"github.com/gnnprobe/gnnprobe/pkg/explain"
)

// Only returns the masks of some of the nodes that were explained, in the order given, and each once.
func (m Masks) Only(nodes ...int) Masks {
	nodes = slices.Clone(nodes)
	return m.cut([]any{"only", nodes}, func(all *explain.Masks) (*explain.Masks, error) {
		unused := map[int]*explain.Mask{}
		for i, mask := range all.Nodes {
			unused[mask.Node] = &all.Nodes[i]
		}
		some := *all
		some.Nodes = nil
		for _, v := range nodes {
			mask, explained := unused[v]
			if !explained {
				return nil, fmt.Errorf("lab: node %d is not among those explained", v)
			}
			if mask != nil {
				some.Nodes, unused[v] = append(some.Nodes, *mask), nil
			}
		}
		return &some, nil
	})
}
