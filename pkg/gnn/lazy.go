package gnn

import "github.com/gomlx/gomlx/core/graph"

// lazy is a tensor that is traced when it is first needed. One that depends on
// an explainer's mask is traced again for each mask. The others are traced
// once, before the optimiser's loop, and so cost nothing inside it.
type lazy struct {
	pass    *pass
	masked  bool
	build   func() *graph.Node
	node    *graph.Node
	version int

	readers int // how many others are made from it
	// If it is rowwise(input), where rowwise treats each row on its own.
	input   *lazy
	rowwise func(*graph.Node) *graph.Node
}

func (p *pass) constant(build func() *graph.Node) *lazy { return &lazy{pass: p, build: build} }

func (p *pass) mask(which int) *lazy {
	return &lazy{pass: p, masked: true, build: func() *graph.Node { return p.masks[which] }}
}

func (a *lazy) get() *graph.Node {
	if a.node == nil || a.masked && a.version != a.pass.maskVersion {
		a.node, a.version = a.build(), a.pass.maskVersion
	}
	return a.node
}

func (a *lazy) then(f func(*graph.Node) *graph.Node) *lazy {
	a.readers++
	return &lazy{pass: a.pass, masked: a.masked, build: func() *graph.Node { return f(a.get()) }}
}

func (a *lazy) with(b *lazy, f func(a, b *graph.Node) *graph.Node) *lazy {
	a.readers++
	b.readers++
	return &lazy{pass: a.pass, masked: a.masked || b.masked, build: func() *graph.Node { return f(a.get(), b.get()) }}
}

// byRow is then, for a function that treats each row on its own.
func (a *lazy) byRow(f func(*graph.Node) *graph.Node) *lazy {
	result := a.then(f)
	result.input, result.rowwise = a, f
	return result
}

// picked is then, for a function that picks some rows. Work on rows that
// nothing else reads is left out.
func (a *lazy) picked(pick func(*graph.Node) *graph.Node) *lazy {
	a.readers++
	return &lazy{pass: a.pass, masked: a.masked, build: func() *graph.Node { return a.pickEarly(pick) }}
}

func (a *lazy) pickEarly(pick func(*graph.Node) *graph.Node) *graph.Node {
	if a.rowwise != nil && a.readers == 1 {
		return a.rowwise(a.input.pickEarly(pick))
	}
	return pick(a.get())
}

func product(factors []*lazy) *lazy {
	result := factors[0]
	for _, factor := range factors[1:] {
		result = result.with(factor, graph.Mul)
	}
	return result
}
