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
