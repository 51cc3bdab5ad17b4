package slope

import (
	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/ops"
)

// notes has the result of every reduction over edges, in order, and among them the sums.
type notes struct{ results, sums []*graph.Node }

// noting is a grouping that takes notes.
type noting struct {
	ops.Grouping
	*notes
}

func (n noting) Sum(edges *graph.Node) *graph.Node {
	sum := n.Grouping.Sum(edges)
	n.results, n.sums = append(n.results, sum), append(n.sums, sum)
	return sum
}

func (n noting) Max(edges *graph.Node) *graph.Node {
	largest := n.Grouping.Max(edges)
	n.results = append(n.results, largest)
	return largest
}

// replay hands out noted results in order, and keeps what other edges would have
// added to each sum.
type replay struct {
	noted []*graph.Node
	sums  []replayedSum
}

type replayedSum struct {
	terms *graph.Node  // [edges, width]
	ends  ops.Grouping // the node at which each is added
}

// replaying is a grouping that answers from a replay.
type replaying struct {
	ops.Grouping
	*replay
}

func (r replaying) Sum(edges *graph.Node) *graph.Node {
	r.sums = append(r.sums, replayedSum{edges, r.Grouping})
	return r.next()
}

func (r replaying) Max(*graph.Node) *graph.Node { return r.next() }

func (r *replay) next() (result *graph.Node) {
	result, r.noted = r.noted[0], r.noted[1:]
	return result
}
