package explain

import (
	"cmp"
	"fmt"
	"slices"
	"unsafe"

	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// DefaultMemory is the explainers' memory budget in bytes, unless they set one.
const DefaultMemory = 2 << 30

// collection gathers the masks that workers finish in any order.
type collection struct {
	*Masks
	graph   *graphs.Graph
	targets []int
	place   map[int]int // of each target in Nodes
}

func collect(method string, model *gnn.Binding, targets []int, topK, memory int, job device.Job) (*collection, error) {
	g := model.Graph()
	if model.Model().Hops() == 0 {
		return nil, gnn.ErrIgnoresMask
	}
	if topK < 0 {
		return nil, fmt.Errorf("explain: cannot keep the top %d edges", topK)
	}
	if targets == nil {
		targets = g.Nodes()
	}
	if err := g.CheckNodes(targets); err != nil {
		return nil, err
	}
	if err := checkResultSize(model, targets, topK, max(memory, DefaultMemory)); err != nil {
		return nil, err
	}
	c := &collection{
		Masks:   &Masks{Nodes: make([]Mask, len(targets)), Method: method, Backend: job.On().String()},
		graph:   g,
		targets: targets,
		place:   make(map[int]int, len(targets)),
	}
	for i, v := range targets {
		c.place[v] = i
	}
	return c, nil
}

// checkResultSize refuses masks that would not fit the budget. Around a hub
// their size is the square of its degree.
func checkResultSize(model *gnn.Binding, targets []int, topK, memory int) error {
	const edgeBytes = int(unsafe.Sizeof(Edge{}))
	most := cmp.Or(topK, model.Graph().NumEdges())
	if min(most, memory) <= memory/edgeBytes/max(len(targets), 1) {
		return nil
	}
	// An even sample is enough for an estimate, and keeps the refusal quick.
	r, edges, stride := newReach(model), 0, len(targets)/(1<<14)+1
	for i := 0; i < len(targets); i += stride {
		edges += stride * min(r.size(targets[i]), most)
	}
	if edges*edgeBytes > memory {
		return fmt.Errorf("explain: the masks of %d nodes would hold about %d edges in %d MB, "+
			"over the memory budget of %d MB: keep each node's top edges only, or explain fewer nodes at a time",
			len(targets), edges, edges*edgeBytes>>20, memory>>20)
	}
	return nil
}

func (c *collection) put(mask Mask) { c.Nodes[c.place[mask.Node]] = mask }

func (c *collection) notFinite(v int) error {
	return fmt.Errorf("explain: the mask of node %s holds NaN or infinity: "+
		"the model or its gradient is not finite there", c.graph.ID(v))
}

// heaviest returns a new list of the k heaviest edges, or of all if k is 0. It
// reorders edges.
func heaviest(edges []Edge, k int) []Edge {
	order := func(a, b Edge) int {
		if a.Weight != b.Weight {
			return cmp.Compare(b.Weight, a.Weight)
		}
		return int(cmp.Or(a.Target-b.Target, a.Source-b.Source, a.Copy-b.Copy))
	}
	const fewEnoughToSelect = 8
	if k == 0 || k > fewEnoughToSelect || k >= len(edges) {
		slices.SortFunc(edges, order)
		return slices.Clone(edges[:min(cmp.Or(k, len(edges)), len(edges))])
	}
	for i := range k {
		for j := i + 1; j < len(edges); j++ {
			if order(edges[j], edges[i]) < 0 {
				edges[i], edges[j] = edges[j], edges[i]
			}
		}
	}
	return slices.Clone(edges[:k])
}

// divideByFirst scales weights that descend so that the first is 1.
func divideByFirst(edges []Edge) {
	for i := range slices.Backward(edges) {
		edges[i].Weight /= edges[0].Weight
	}
}
