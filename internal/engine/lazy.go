package engine

import "github.com/gomlx/gomlx/core/graph"

// Lazy is a tensor that is traced when it is first needed. One that depends on
// an explainer's mask is traced again for each mask. The others are traced
// once, before the optimiser's loop, and so cost nothing inside it.
type Lazy struct {
	// Masked says whether the value depends on a mask.
	Masked bool

	pass    *Pass
	build   func() *graph.Node
	node    *graph.Node
	version int // of the masks from which node was traced

	readers int // how many others are made from it
	// These are set if the value is rowwise(input): see ByRow.
	input   *Lazy
	rowwise func(*graph.Node) *graph.Node
}

// Get traces the value, unless that has been done for the present masks.
func (a *Lazy) Get() *graph.Node {
	if a.node == nil || a.Masked && a.version != a.pass.maskVersion {
		a.node, a.version = a.build(), a.pass.maskVersion
	}
	return a.node
}

// Then returns f(a).
func (a *Lazy) Then(f func(*graph.Node) *graph.Node) *Lazy {
	a.readers++
	return &Lazy{pass: a.pass, Masked: a.Masked, build: func() *graph.Node { return f(a.Get()) }}
}

// With returns f(a, b).
func (a *Lazy) With(b *Lazy, f func(a, b *graph.Node) *graph.Node) *Lazy {
	a.readers++
	b.readers++
	return &Lazy{pass: a.pass, Masked: a.Masked || b.Masked, build: func() *graph.Node { return f(a.Get(), b.Get()) }}
}

// ByRow returns f(a), where f treats each row on its own. That lets Pick skip rows.
func (a *Lazy) ByRow(f func(*graph.Node) *graph.Node) *Lazy {
	result := a.Then(f)
	result.input, result.rowwise = a, f
	return result
}

// Pick returns pick(a), where pick selects some rows. If a was made by ByRow and
// nothing else reads it, the rows are selected first, and only they are computed.
func (a *Lazy) Pick(pick func(*graph.Node) *graph.Node) *Lazy {
	a.readers++
	return &Lazy{pass: a.pass, Masked: a.Masked, build: func() *graph.Node { return a.pickEarly(pick) }}
}

func (a *Lazy) pickEarly(pick func(*graph.Node) *graph.Node) *graph.Node {
	if a.rowwise != nil && a.readers == 1 {
		return a.rowwise(a.input.pickEarly(pick))
	}
	return pick(a.Get())
}

// Product returns the element-wise product of one or more factors.
func Product(factors ...*Lazy) *Lazy {
	result := factors[0]
	for _, factor := range factors[1:] {
		result = result.With(factor, graph.Mul)
	}
	return result
}
