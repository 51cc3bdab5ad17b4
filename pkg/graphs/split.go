package graphs

import (
	"cmp"
	"slices"

	"github.com/gnnprobe/gnnprobe/internal/seeded"
)

// StratifiedSplit gives 60% of each class's nodes to training, 20% to validation
// and 20% to testing. A class's first node goes to training, and its second to
// testing. The draw follows the seed and the nodes' ids, not their order.
func (d *Data) StratifiedSplit(seed uint64) (s Split) {
	type drawn struct {
		class, node int
		lot         uint64
	}
	var nodes []drawn
	sizes := map[int]int{}
	for v, class := range d.Labels {
		if class != Unlabelled {
			nodes = append(nodes, drawn{class, v, seeded.Rand(seed, "split "+d.ID(v)).Uint64()})
			sizes[class]++
		}
	}
	slices.SortFunc(nodes, func(a, b drawn) int { return cmp.Or(a.class-b.class, cmp.Compare(a.lot, b.lot)) })
	for len(nodes) > 0 {
		size := sizes[nodes[0].class]
		test, val := min(size-1, max(1, (size+2)/5)), (size+1)/5
		for i, n := range nodes[:size] {
			switch {
			case i < test:
				s.Test = append(s.Test, n.node)
			case i < test+val:
				s.Val = append(s.Val, n.node)
			default:
				s.Train = append(s.Train, n.node)
			}
		}
		nodes = nodes[size:]
	}
	slices.Sort(s.Train)
	slices.Sort(s.Val)
	slices.Sort(s.Test)
	return s
}
