package attack

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// softFlip is a pair of nodes, flipped to a degree between 0 and 1.
type softFlip struct {
	u, v   int32
	amount float32
}

func newSoftFlip(l graphs.Link, amount float32) softFlip {
	return softFlip{int32(l.U), int32(l.V), amount}
}

func (f softFlip) link() graphs.Link { return graphs.Link{U: int(f.u), V: int(f.v)} }

func largestFirst(flips []softFlip) {
	slices.SortStableFunc(flips, func(a, b softFlip) int { return cmp.Compare(b.amount, a.amount) })
}

// softEdges returns g's edges and those of the flipped pairs, with their strengths.
// All the edges of a link have the same one.
func softEdges(g *graphs.Graph, flips []softFlip) (edges []graphs.Edge, strengths []float32) {
	room := g.NumEdges() + 2*len(flips)
	edges, strengths = make([]graphs.Edge, 0, room), make([]float32, 0, room)
	add := func(l graphs.Link, strength float32) {
		for edges = g.AppendEdgesOf(edges, l); len(strengths) < len(edges); {
			strengths = append(strengths, strength)
		}
	}
	var deletions, insertions []softFlip
	for _, f := range flips {
		if g.Linked(int(f.u), int(f.v)) {
			deletions = append(deletions, f)
		} else {
			insertions = append(insertions, f)
		}
	}
	slices.SortFunc(deletions, func(a, b softFlip) int { return a.link().Compare(b.link()) })
	for l := range g.Links() {
		strength := float32(1)
		if len(deletions) > 0 && deletions[0].link() == l {
			strength, deletions = 1-deletions[0].amount, deletions[1:]
		}
		add(l, strength)
	}
	for _, f := range insertions {
		add(f.link(), f.amount)
	}
	for v := 0; v < g.NumNodes() && g.NumSelfLoops() > 0; v++ {
		for loop := (graphs.Edge{Source: v, Target: v}); g.EdgeID(loop) != graphs.Absent; loop.Copy++ {
			edges, strengths = append(edges, loop), append(strengths, 1)
		}
	}
	return edges, strengths
}

// edgesAfter returns the edges of g with the pairs toggled.
func edgesAfter(g *graphs.Graph, pairs []graphs.Link) []graphs.Edge {
	return g.EdgesAfter(g.Toggle(pairs))
}

// round takes flips, which have the largest first, as far as the budget and the
// limits allow. Unless random is nil, a flip's amount is its chance.
func (s Scene) round(flips []softFlip, budget int, random *rand.Rand) (pairs []graphs.Link) {
	allowance := s.Allowance()
	for _, f := range flips {
		if (random == nil || random.Float32() < f.amount) && len(pairs) < budget && allowance.Take(f.link()) {
			pairs = append(pairs, f.link())
		}
	}
	return pairs
}

// projection finds the nearest amounts in [0, 1] that sum to the budget at
// most: each less one shift, and clipped. More pairs can only raise the shift,
// so it drops as they stream in the many that are already under it.
type projection struct {
	budget float64
	shift  float32
	kept   []softFlip
	limit  int
}

func (p *projection) add(f softFlip) {
	if p.kept = append(p.kept, f); len(p.kept) > p.limit {
		p.tighten(8)
		p.limit = 2*len(p.kept) + 1024
	}
}

// tighten raises the shift by that many bisections, never past its true value.
func (p *projection) tighten(bisections int) {
	total := func(shift float32) (sum float64) {
		for _, f := range p.kept {
			if f.amount > shift {
				sum += float64(min(f.amount-shift, 1))
			}
		}
		return sum
	}
	if total(p.shift) <= p.budget {
		return
	}
	high := slices.MaxFunc(p.kept, func(a, b softFlip) int { return cmp.Compare(a.amount, b.amount) }).amount
	for range bisections {
		if middle := (p.shift + high) / 2; total(middle) > p.budget {
			p.shift = middle
		} else {
			high = middle
		}
	}
	p.kept = slices.DeleteFunc(p.kept, func(f softFlip) bool { return f.amount <= p.shift })
}

func (p *projection) result() []softFlip {
	p.tighten(32)
	for i, f := range p.kept {
		p.kept[i].amount = min(f.amount-p.shift, 1)
	}
	return p.kept
}
