package ops

import "github.com/gomlx/gomlx/core/graph"

// Grouping goes between items and their groups, as between edges and their
// targets. Index is the general one, and documents the methods.
type Grouping interface {
	Gather(groups *graph.Node) *graph.Node
	Sum(items *graph.Node) *graph.Node
	Max(items *graph.Node) *graph.Node
}
