package engine

import "github.com/gomlx/gomlx/core/graph"

// Loops says which self-loops a layer wants.
type Loops int

// The choices of self-loops.
const (
	OwnLoops   Loops = iota // the graph's own, which are edges like any other
	NoLoops                 // none
	AddedLoops              // one for each node, in place of the graph's own
)

// Hop is one round of message passing, from the rows of one level to the rows of
// the next. Its edges are those of the graph into the next level's nodes, an added
// self-loop for each of them, and perhaps padding. A tensor over edges ends in an
// axis of heads or columns, and has whatever leading axes the hop likes.
type Hop interface {
	// Keep picks, from one level's rows, those of the next level's nodes.
	Keep(rows *graph.Node) *graph.Node
	// Narrows reports whether that leaves under half of them.
	Narrows() bool
	// Source and Target give each edge a row of the level that messages leave.
	Source(rows *graph.Node) *graph.Node
	Target(rows *Lazy) *Lazy

	// Strengths says how many times each edge counts: 1, or less for an attacker's
	// soft edge, and 0 for padding and for a self-loop that is not wanted.
	Strengths(Loops) *graph.Node
	// IsAddedLoop is 1 for each added self-loop, and 0 for any other edge.
	IsAddedLoop() *graph.Node

	// MaxAtTarget and SumAtTarget reduce over all the edges that share a target,
	// whatever their strengths, and give the result back to each of them.
	MaxAtTarget(edges *graph.Node) *graph.Node
	SumAtTarget(edges *graph.Node) *graph.Node

	// Sum adds up strength x mask x factors x source row at each target.
	Sum(rows *Lazy, factors []*Lazy, loops Loops) *Lazy
}

// ListHop is a Hop whose tensors over edges are [edges, columns]. A network needs
// one if its Traits have EdgeRows.
type ListHop interface {
	Hop
	// Data returns what the edges carry, with the columns that EdgeKind describes.
	Data() *graph.Node
	// SumEdges adds up strength x mask x message at each target.
	SumEdges(messages *Lazy, loops Loops) *Lazy
	// Masked returns mask x message for each edge. The first hop of a network whose
	// Traits have LinearFirstHop is never asked for that.
	Masked(messages *Lazy) *Lazy
	// ByEntry returns the hop for a maximum of sparse source rows of that width, or
	// declines. The same trait rules it out.
	ByEntry(sent Entries, width int, loops Loops) (_ EntryHop, accepted bool)
}

// EntryHop is a hop between the stored entries of two sparse matrices. It has an edge
// for each edge of the graph and each entry of its source, which leads to the target's
// cell in the same column. A maximum then costs what is stored, not the rows' width.
type EntryHop struct {
	ListHop
	// Cells are the entries of the next level, without values, and Rows is its length.
	Cells Entries
	Rows  int
}

// ListHop returns the hop from a level, for work on rows of that many numbers for each edge.
func (p *Pass) ListHop(level, width int) ListHop {
	p.traits.EdgeRows = true
	p.NoteWidth(width)
	return p.Hop(level).(ListHop)
}
