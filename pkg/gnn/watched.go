package gnn

import (
	"maps"
	"slices"

	"github.com/gomlx/gomlx/core/graph"
)

// watchedHop notes what a model sends along edges, and what it receives.
type watchedHop struct {
	hop
	sent     []*graph.Node
	received map[*graph.Node]bool
}

func (h *watchedHop) send(rows *graph.Node) *graph.Node {
	h.sent = append(h.sent, rows)
	return rows
}

func (h *watchedHop) source(rows *graph.Node) *graph.Node { return h.hop.source(h.send(rows)) }

func (h *watchedHop) sum(rows *lazy, factors []*lazy, loops bool) *lazy {
	return h.hop.sum(rows.then(h.send), factors, loops).then(func(sum *graph.Node) *graph.Node {
		h.received[sum] = true
		return sum
	})
}

// sends reports whether anything sent depends on value, other than through what
// was received.
func (h *watchedHop) sends(value *graph.Node) bool {
	seen := maps.Clone(h.received)
	var depends func(n *graph.Node) bool
	depends = func(n *graph.Node) bool {
		if seen[n] {
			return false
		}
		seen[n] = true
		return n == value || slices.ContainsFunc(n.Inputs(), depends)
	}
	return slices.ContainsFunc(h.sent, depends)
}
