package attack

import (
	"iter"
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// pairSpace numbers pairs of nodes without listing them, so that they can be
// drawn without replacement however many or few there are.
type pairSpace struct {
	graph  *graphs.Graph
	blocks []pairBlock
	count  int
}

// pairBlock has a pair from each of rows to each of columns.
type pairBlock struct {
	first         int // the number of its first pair
	rows, columns []int
}

func (p *pairSpace) add(rows, columns []int) {
	if n := len(rows) * len(columns); n > 0 {
		p.blocks, p.count = append(p.blocks, pairBlock{p.count, rows, columns}), p.count+n
	}
}

// addBetween adds every link that could join the two lists, which share no node.
func (p *pairSpace) addBetween(some, others []int) {
	if p.add(some, others); p.graph.Directed() {
		p.add(others, some)
	}
}

// pairsAcross returns the pairs of nodes in different groups that have a
// controlled end and room at both. A node of a negative group is in none.
func (a *Allowance) pairsAcross(group []int) pairSpace {
	p, groups := pairSpace{graph: a.graph}, slices.Max(group)+1
	members := func(controlled bool) (nodes, starts []int) {
		of := make([][]int, groups)
		for v, g := range group {
			if g >= 0 && a.left[v] > 0 && a.controlled[v] == controlled {
				of[g] = append(of[g], v)
			}
		}
		starts = []int{0}
		for _, own := range of {
			nodes, starts = append(nodes, own...), append(starts, len(nodes)+len(own))
		}
		return nodes, starts
	}
	ours, start := members(true)
	others, otherStart := members(false)
	for g := range groups {
		rows := ours[start[g]:start[g+1]]
		p.addBetween(rows, ours[start[g+1]:])
		p.addBetween(rows, others[:otherStart[g]])
		p.addBetween(rows, others[otherStart[g+1]:])
	}
	return p
}

// pairs returns a space that holds every pair allowed, and few others.
func (a *Allowance) pairs() pairSpace {
	p, nodes := pairSpace{graph: a.graph}, a.graph.Nodes()
	if a.only != Delete {
		return a.pairsAcross(nodes)
	}
	for l := range a.graph.Links() {
		if a.Allows(l) {
			p.add(nodes[l.U:][:1], nodes[l.V:][:1])
		}
	}
	return p
}

func (b pairBlock) pair(g *graphs.Graph, number int) graphs.Link {
	k := number - b.first
	return g.Link(b.rows[k/len(b.columns)], b.columns[k%len(b.columns)])
}

func (p pairSpace) pair(number int) graphs.Link {
	next := sort.Search(len(p.blocks), func(i int) bool { return p.blocks[i].first > number })
	return p.blocks[next-1].pair(p.graph, number)
}

// sample yields, by ascending number, the distinct pairs among about n drawn
// with replacement. If n covers the space, it yields every pair and draws nothing.
func (p pairSpace) sample(random *rand.Rand, n int) iter.Seq2[int, graphs.Link] {
	gap := func() int {
		if n >= p.count {
			return 0
		}
		return int(min(random.ExpFloat64()/float64(n), 1) * float64(p.count))
	}
	return func(yield func(int, graphs.Link) bool) {
		number := gap()
		for _, b := range p.blocks {
			for ; number < b.first+len(b.rows)*len(b.columns); number += 1 + gap() {
				if !yield(number, b.pair(p.graph, number)) {
					return
				}
			}
		}
	}
}

// batches yields every pair, that many at a time, in a list that it reuses.
func (p pairSpace) batches(size int) iter.Seq[[]graphs.Link] {
	return func(yield func([]graphs.Link) bool) {
		var batch []graphs.Link
		for number, l := range p.sample(nil, p.count) {
			if batch = append(batch, l); len(batch) < size && number < p.count-1 {
				continue
			}
			if !yield(batch) {
				return
			}
			batch = batch[:0]
		}
	}
}
