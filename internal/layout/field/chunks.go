package field

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// cacheBytes is the size of chunk that a CPU core works through fastest: larger
// ones leave the cache, and smaller ones share fewer messages.
const cacheBytes = 14 << 20

// Chunks splits targets into groups for New, so that the groups that d runs at
// once need about memory bytes at most. Neighbours tend to share a group. It is
// an error if one target alone needs more.
func Chunks(d *device.Device, b *engine.Bound, targets []int, features FeatureMask, memory int) ([][]int, error) {
	return ChunksBy(d, b, targets, memory, fieldBytes(d, b, features))
}

// ChunksBy is Chunks with another estimate of what a target needs.
func ChunksBy(d *device.Device, b *engine.Bound, targets []int, memory int, estimate func(target int) (bytes int)) ([][]int, error) {
	if b.Hops == 0 {
		return nil, engine.ErrIgnoresMask
	}
	targets = byLocality(b.Graph, targets)
	sizes, total, limit := make([]int, len(targets)), 0, memory/d.Workers()
	for i, v := range targets {
		sizes[i] = estimate(v)
		if total += sizes[i]; sizes[i] > limit {
			return nil, fmt.Errorf("gnn: the receptive field of node %s needs about %d MB on each of %d workers, over the memory budget of %d MB",
				b.Graph.ID(v), sizes[i]>>20+1, d.Workers(), memory>>20)
		}
	}
	if !d.Accelerated() {
		limit = min(limit, cacheBytes)
	}
	// Equal chunks, in a number that keeps every worker busy to the end.
	rounds := total/(limit*d.Workers()) + 1
	limit = min(limit, total/(rounds*d.Workers())*101/100+1)

	var chunks [][]int
	start, size := 0, 0
	for i := range targets {
		if size+sizes[i] > limit && i > start {
			chunks, start, size = append(chunks, targets[start:i]), i, 0
		}
		size += sizes[i]
	}
	if start < len(targets) {
		chunks = append(chunks, targets[start:])
	}
	for _, chunk := range chunks {
		sortDescending(chunk, b.Graph.Degree) // which is a starHop's order
	}
	return chunks, nil
}

// fieldBytes returns a function that estimates the memory for optimising one
// target's masks. The factors count live tensors of 4 bytes a number.
func fieldBytes(d *device.Device, b *engine.Bound, features FeatureMask) func(target int) int {
	g := b.Graph
	perSlot, perRow := 64+b.Widest, 32*b.Widest
	if d.FixedShapes() || features != NoFeatures || !b.LinearFirstHop {
		perSlot = 64 + 16*b.Widest
	}
	walker := g.Walker()
	return func(target int) (bytes int) {
		slots := 0
		for hop := range b.Hops {
			bytes += slots * 16 * b.Widest // the hop above this one is flat
			slots = 0
			for _, v := range walker.Within(target, hop) {
				bytes, slots = bytes+perRow, slots+g.Degree(v)
			}
		}
		if features == PerFeature || features == PerEntry {
			slots += len(walker.Within(target, b.Hops)) * b.Features.Stored() / b.Features.Rows()
		}
		return bytes + slots*perSlot
	}
}

// byLocality orders targets so that those around one hub are together: each
// points to its best-connected neighbour, and the resulting trees are walked.
func byLocality(g *graphs.Graph, targets []int) []int {
	parent := func(v int) int {
		best := v
		for _, u := range g.Neighbours(v) {
			if cmp.Or(g.Degree(u)-g.Degree(best), best-u) > 0 {
				best = u
			}
		}
		return best
	}
	const depth = 4
	type place struct {
		path [depth]int // ancestors, the farthest first
		node int
	}
	known := map[int]int{}
	places := make([]place, len(targets))
	for i, v := range targets {
		places[i].node = v
		for step := depth - 1; step >= 0; step-- {
			up, found := known[v]
			if !found {
				up = parent(v)
				known[v] = up
			}
			v, places[i].path[step] = up, up
		}
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Or(slices.Compare(a.path[:], b.path[:]), a.node-b.node) })
	ordered := make([]int, len(targets))
	for i, p := range places {
		ordered[i] = p.node
	}
	return ordered
}

// Size returns the number of edges whose messages reach v within that many hops.
func Size(g *graphs.Graph, walker *graphs.Walker, v, hops int) (edges int) {
	for _, end := range walker.Within(v, hops-1) {
		edges += g.Degree(end)
	}
	return edges
}
