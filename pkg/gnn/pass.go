package gnn

import (
	"fmt"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// pass is one application of a model to one arrangement of a graph.
type pass struct {
	trace  *device.Trace
	hops   []hop // a whole graph has one, used at every level
	degree *lazy // of the rows at level 0
	weight func(spec weightSpec) parameter
	random *ops.Random // nil unless training

	masks       []*graph.Node // an explainer's, by edgeMask and featureMask
	maskVersion int           // counts the times that masks has been set

	attention []*graph.Node // the results of Layout.Softmax, as they are traced
}

const (
	edgeMask = iota
	featureMask
)

func (p *pass) hop(level int) hop { return p.hops[min(level, len(p.hops)-1)] }

// run describes the model's output. Nothing is traced until its value is read.
func (p *pass) run(a Architecture, input Nodes, classes int) Nodes {
	output := a.Forward(Params{pass: p}, Layout{pass: p}, input, classes)
	if output.width != classes {
		panic(fmt.Errorf("gnn: the model gives %d numbers for each node, but there are %d classes", output.width, classes))
	}
	return output
}

func (p *pass) drops(rate float64) bool {
	if !(rate >= 0 && rate < 1) {
		panic(fmt.Errorf("gnn: dropout must be at least 0 and below 1, not %v", rate))
	}
	return p.random != nil && rate > 0
}

func (p *pass) dropout(rate float64) func(*graph.Node) *graph.Node {
	return func(x *graph.Node) *graph.Node {
		kept := graph.Sign(graph.MaxScalar(graph.SubScalar(p.random.Uniform(x.Shape().Dimensions...), rate), 0))
		return graph.Mul(x, graph.StopGradient(graph.DivScalar(kept, 1-rate)))
	}
}

// lazy is a tensor that is traced when it is first needed. One that depends on
// an explainer's mask is traced again for each mask. The others are traced
// once, before the optimiser's loop, and so cost nothing inside it.
type lazy struct {
	pass    *pass
	masked  bool
	build   func() *graph.Node
	node    *graph.Node
	version int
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
	return &lazy{pass: a.pass, masked: a.masked, build: func() *graph.Node { return f(a.get()) }}
}

func (a *lazy) with(b *lazy, f func(a, b *graph.Node) *graph.Node) *lazy {
	return &lazy{pass: a.pass, masked: a.masked || b.masked, build: func() *graph.Node { return f(a.get(), b.get()) }}
}

func product(factors []*lazy) *lazy {
	result := factors[0]
	for _, factor := range factors[1:] {
		result = result.with(factor, graph.Mul)
	}
	return result
}
