package graphs

// Walker finds neighbourhoods in time proportional to their size. It is not
// safe for concurrent use.
type Walker struct {
	graph *Graph
	walk  int32
	seen  []int32 // the last walk that reached each node
	nodes []int
}

// Walker returns a new Walker on g.
func (g *Graph) Walker() *Walker { return &Walker{graph: g, seen: make([]int32, g.NumNodes())} }

// Within returns v and the nodes whose messages reach it in at most that many hops,
// the nearest first. The list is valid until the next call.
func (w *Walker) Within(v, hops int) []int {
	w.walk++
	w.nodes, w.seen[v] = append(w.nodes[:0], v), w.walk
	for expanded := 0; hops > 0 && expanded < len(w.nodes); hops-- {
		frontier := w.nodes[expanded:]
		expanded = len(w.nodes)
		for _, u := range frontier {
			for _, next := range w.graph.Neighbours(u) {
				if !w.Reached(next) {
					w.nodes, w.seen[next] = append(w.nodes, next), w.walk
				}
			}
		}
	}
	return w.nodes
}

// Reached reports whether the last call of Within returned v.
func (w *Walker) Reached(v int) bool { return w.seen[v] == w.walk }
