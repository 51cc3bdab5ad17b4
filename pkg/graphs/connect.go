package graphs

import (
	"slices"
	"sync"
)

// lists holds a list of nodes for each node: v's is nodes[offsets[v]:offsets[v+1]].
type lists struct{ offsets, nodes []int }

func (l *lists) of(v int) []int { return l.nodes[l.offsets[v]:l.offsets[v+1]:l.offsets[v+1]] }

// adjacency is a listing under a reading. An edge's id is its place in sources.nodes.
type adjacency struct {
	sources   lists         // of the edges into each node
	targets   func() *lists // of the edges out of each node; nil if they are the sources
	entry     []int32       // each edge's place in the listing; nil if that was cleaned
	links     int
	selfLoops int
	cleaning  Cleaning
}

// connect builds the adjacency from the listing, in O(links log degree) time.
func (g *Graph) connect() {
	r, list := g.Reading(), g.list
	g.adjacency = adjacency{cleaning: Cleaning{ZeroWeights: g.data.ZeroWeights}}
	if r.Cleans() {
		list = list.withoutZeros()
		g.cleaning.ZeroWeights += len(g.list.ends) - len(list.ends)
		g.connectCleaned(g.NumNodes(), list)
	} else {
		g.connectAsListed(g.NumNodes(), list, r.Directed)
	}
	if r.Weighted {
		return
	}
	if list.weights == nil {
		g.cleaning.Weights = g.data.IgnoredWeights
	}
	for _, w := range list.weights {
		if w != 1 {
			g.cleaning.Weights++
		}
	}
}

// withoutZeros returns the ends and weights of the entries that do not weigh 0.
func (l *listing) withoutZeros() *listing {
	if l.keepsZeros || !slices.Contains(l.weights, 0) {
		return l
	}
	kept := &listing{}
	for i, w := range l.weights {
		if w != 0 {
			kept.ends, kept.weights = append(kept.ends, l.ends[i]), append(kept.weights, w)
		}
	}
	return kept
}

// connectCleaned sorts each node's entries as 2*neighbour, plus 1 for one that
// mirrors the given direction. One sort then finds both repeats and one-way links.
func (a *adjacency) connectCleaned(n int, list *listing) {
	ends := make([]int, n+1)
	for _, p := range list.ends {
		ends[p.source+1]++
		ends[p.target+1]++
	}
	accumulate(ends)
	entries := make([]int, 2*len(list.ends))
	for _, p := range list.ends {
		entries[ends[p.source]] = 2 * int(p.target)
		ends[p.source]++
		entries[ends[p.target]] = 2*int(p.source) + 1
		ends[p.target]++
	}
	offsets, neighbours := make([]int, n+1), entries[:0]
	start := 0
	for v := range n {
		row := entries[start:ends[v]]
		slices.Sort(row)
		previous := -2
		for _, entry := range row {
			u, given := entry/2, entry%2 == 0
			switch {
			case u == v && given:
				a.cleaning.SelfLoops++
			case entry == previous && given:
				a.cleaning.Repeats++
			case u != v && u != previous/2:
				neighbours = append(neighbours, u)
				if !given {
					a.cleaning.Mirrored++
				}
			}
			previous = entry
		}
		start, offsets[v+1] = ends[v], len(neighbours)
	}
	a.sources, a.links = lists{offsets, neighbours}, len(neighbours)/2
}

func accumulate(counts []int) {
	for i := range len(counts) - 1 {
		counts[i+1] += counts[i]
	}
}

// connectAsListed makes an edge of every entry.
func (a *adjacency) connectAsListed(n int, list *listing, directed bool) {
	a.sortEdges(n, list.ends, nil)
	if !directed {
		var oneWay []int32
		for i, p := range list.ends {
			if _, mutual := slices.BinarySearch(a.sources.of(int(p.source)), int(p.target)); !mutual {
				oneWay = append(oneWay, int32(i))
			}
		}
		if a.cleaning.Mirrored = len(oneWay); oneWay != nil {
			a.sortEdges(n, list.ends, oneWay)
		}
	}
	for v := range n {
		previous := -1
		for _, u := range a.sources.of(v) {
			if u == v {
				a.selfLoops++
			} else if u != previous && (directed || u < v) {
				a.links++
			}
			previous = u
		}
	}
	sources := a.sources
	a.targets = sync.OnceValue(sources.transposed)
}

// sortEdges orders the entries, and the reverses of those that are mirrored, by
// target, then by source, and then by their place in the list.
func (a *adjacency) sortEdges(n int, ends []pair, mirrored []int32) {
	each := func(visit func(p pair, entry int32)) {
		for i, p := range ends {
			visit(p, int32(i))
		}
		for _, i := range mirrored {
			visit(pair{ends[i].target, ends[i].source}, i)
		}
	}
	offsets := make([]int, n+1)
	each(func(p pair, _ int32) { offsets[p.target+1]++ })
	accumulate(offsets)
	keys, next := make([]int, offsets[n]), slices.Clone(offsets)
	each(func(p pair, entry int32) {
		keys[next[p.target]] = int(p.source)<<32 | int(entry)
		next[p.target]++
	})
	a.sources, a.entry = lists{offsets, keys}, make([]int32, len(keys))
	for v := range n {
		slices.Sort(a.sources.of(v))
	}
	for id, key := range keys {
		keys[id], a.entry[id] = key>>32, int32(key)
	}
}

// transposed returns the lists in which u has v once for each time that v has u here.
func (l *lists) transposed() *lists {
	offsets := make([]int, len(l.offsets))
	for _, u := range l.nodes {
		offsets[u+1]++
	}
	accumulate(offsets)
	nodes, next := make([]int, len(l.nodes)), slices.Clone(offsets)
	for v := range len(l.offsets) - 1 {
		for _, u := range l.of(v) {
			nodes[next[u]] = v
			next[u]++
		}
	}
	return &lists{offsets, nodes}
}
