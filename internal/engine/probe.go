package engine

import (
	"maps"
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// probeRows is the number of nodes, and of edges, in the trace of Discover.
const probeRows = 3

// Discover traces n.Forward for that many features and that kind of edges, and
// fills in the rest of n. It returns the logits, whose trace is never run.
func (n *Network) Discover(t *device.Trace, features int, kind EdgeKind) *graph.Node {
	p := &Pass{Trace: t, Edges: kind, Random: ops.NewRandom(t, 0), weight: n.declare(t)}
	p.traits = Traits{Additive: true, LinearFirstHop: true}
	var counts []*graph.Node
	p.Tally = func(c Count) *graph.Node {
		p.traits.Counts, counts = append(p.traits.Counts, c), append(counts, t.Argument(device.Shape(probeRows, 1)))
		p.traits.ReadsWeights = p.traits.ReadsWeights || c.Weighted
		return graph.AddScalar(counts[len(counts)-1], int(c.Of)) // so that a fingerprint tells them apart
	}
	seen := &traffic{received: map[*graph.Node]bool{}}
	p.Hops = []Hop{&probeHop{p, seen, true}, &probeHop{p, seen, false}}

	output, hops := n.Forward(p, p.SparseInput(Entries{}, probeRows, features, nil))
	logits := output.Get()
	n.Traits = p.traits
	n.Hops, n.Outputs, n.SendsCounts = hops, ops.Dim(logits, 1), seen.sendsAny(counts)
	return logits
}

// probeHop notes what a network asks of a hop. Its results have the right shapes
// and inputs, and each operation leaves a mark of its own in the trace.
type probeHop struct {
	pass *Pass
	*traffic
	first bool
}

// The marks of probeHop's operations.
const (
	markSource = 2 + iota
	markTarget
	markMax
	markSum
	markMasked
	markAddedLoop
	markStrengths // and those after it, by Loops
)

func (h *probeHop) filled(mark, columns int) *graph.Node {
	return graph.FillScalar(h.pass.Trace.Graph, device.Shape(probeRows, columns), float64(mark))
}

func (h *probeHop) Keep(rows *graph.Node) *graph.Node { return rows }

func (h *probeHop) Narrows() bool { return false }

func (h *probeHop) Source(rows *graph.Node) *graph.Node {
	h.sent = append(h.sent, rows)
	return graph.MulScalar(rows, markSource)
}

func (h *probeHop) Target(rows *Lazy) *Lazy {
	return rows.Then(func(x *graph.Node) *graph.Node { return graph.MulScalar(x, markTarget) })
}

func (h *probeHop) Strengths(loops Loops) *graph.Node { return h.filled(markStrengths+int(loops), 1) }
func (h *probeHop) IsAddedLoop() *graph.Node          { return h.filled(markAddedLoop, 1) }

func (h *probeHop) Data() *graph.Node {
	return h.pass.Trace.Argument(device.Shape(probeRows, h.pass.Edges.Columns()))
}

func (h *probeHop) MaxAtTarget(edges *graph.Node) *graph.Node {
	h.pass.traits.Additive = false
	return graph.MulScalar(edges, markMax)
}

func (h *probeHop) SumAtTarget(edges *graph.Node) *graph.Node {
	h.pass.traits.Additive = false
	return graph.MulScalar(edges, markSum)
}

func (h *probeHop) Masked(messages *Lazy) *Lazy {
	return messages.Then(func(m *graph.Node) *graph.Node {
		h.pass.traits.LinearFirstHop = h.pass.traits.LinearFirstHop && !h.first
		return graph.MulScalar(m, markMasked)
	})
}

func (h *probeHop) ByEntry(Entries, int, Loops) (EntryHop, bool) {
	h.pass.traits.MaxOfInput = true
	return EntryHop{}, false
}

func (h *probeHop) Sum(rows *Lazy, factors []*Lazy, loops Loops) *Lazy {
	messages := rows.Then(h.Source)
	if len(factors) > 0 {
		messages = messages.With(Product(factors...), ops.ScaleHeads)
	}
	return h.receive(messages, loops, !slices.ContainsFunc(factors, func(f *Lazy) bool { return f.Masked }))
}

func (h *probeHop) SumEdges(messages *Lazy, loops Loops) *Lazy {
	return h.receive(messages, loops, false)
}

func (h *probeHop) receive(messages *Lazy, loops Loops, additive bool) *Lazy {
	sum := messages.Then(func(m *graph.Node) *graph.Node {
		h.pass.traits.Additive = h.pass.traits.Additive && additive
		h.pass.NoteWidth(ops.Dim(m, 1))
		sum := graph.Mul(m, h.Strengths(loops))
		h.received[sum] = true
		return sum
	})
	sum.Masked = true
	return sum
}

// traffic is what a network sends along edges, and what it receives.
type traffic struct {
	sent     []*graph.Node
	received map[*graph.Node]bool
}

// sendsAny reports whether anything sent depends on one of the values, other than
// through what was received.
func (t *traffic) sendsAny(values []*graph.Node) bool {
	seen := maps.Clone(t.received)
	var depends func(n *graph.Node) bool
	depends = func(n *graph.Node) bool {
		if seen[n] {
			return false
		}
		seen[n] = true
		return slices.Contains(values, n) || slices.ContainsFunc(n.Inputs(), depends)
	}
	return slices.ContainsFunc(t.sent, depends)
}
