package task

import "github.com/gnnprobe/gnnprobe/pkg/graphs"

// Nodes is the task of giving each node of a graph its class.
type Nodes struct{ classification }

// OfNodes returns the task with g's labels and split.
func OfNodes(g *graphs.Graph) Nodes {
	return Nodes{classification{labels: g.Labels(), classes: g.Classes(), className: g.ClassName, split: g.Split()}}
}

// Anchors implements Task.
func (Nodes) Anchors(item int) []int { return []int{item} }

// Balanced implements Task.
func (n Nodes) Balanced() Task { return Nodes{n.balanced()} }
