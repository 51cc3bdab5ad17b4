package gnn

import (
	"fmt"
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/pyg"
)

// recorded is the Architecture of a model that gnnprobe.export recorded in PyG.
type recorded struct {
	*pyg.Network
	// sealed and exported are the file's recording and weights, for saving it again.
	sealed   pyg.Sealed
	exported map[string]Tensor
}

func (a *recorded) String() string { return a.Name }

// Forward implements Architecture.
func (a *recorded) Forward(p Params, g Layout, x Nodes, _ int) Nodes {
	return a.replay(p, g, x)[len(a.Steps)-1].nodes
}

// stepValue is a step's result: nodes, or else edges.
type stepValue struct {
	nodes Nodes
	edges Edges
	// If sent is not nil, edges holds the sources' rows of it times the
	// coefficients. Layout.Sum reduces those without listing the messages.
	sent         *Nodes
	coefficients []Edges
}

// replayer runs a network's steps in one pass.
type replayer struct {
	*pyg.Network
	p Params
	g Layout
	x Nodes
}

// replay returns every step's result.
func (a *recorded) replay(p Params, g Layout, x Nodes) []stepValue {
	r, values := replayer{a.Network, p, g, x}, make([]stepValue, len(a.Steps))
	for i, s := range a.Steps {
		var in []stepValue
		for _, earlier := range s.Inputs {
			in = append(in, values[earlier])
		}
		values[i] = r.run(s, in)
	}
	return values
}

// blame, when deferred, adds the user's line to an error that a step raises.
func blame(s pyg.Step) {
	if caught := recover(); caught != nil {
		panic(fmt.Errorf("gnn: %s cannot be run: %v", s.Source, caught))
	}
}

func (r replayer) run(s pyg.Step, in []stepValue) (v stepValue) {
	defer blame(s)
	switch op := s.Op.(type) {
	case pyg.Features:
		v.nodes = r.x
	case pyg.EdgeWeights:
		v.edges = r.g.Weights()
	case pyg.EdgeAttributes:
		v.edges = r.g.Attributes()
	case pyg.AddedLoops:
		v.edges = r.g.AddedLoops()
	case pyg.Degree:
		v.nodes = r.degree(op)
	case pyg.Normalisation:
		v.edges = r.normalisation(op)
	case pyg.Gather:
		v = r.gather(op, in[0].nodes)
	case pyg.Masked:
		v.edges = r.masked(in[0].edges)
	case pyg.Softmax:
		v.edges = r.with(op.Loops).Softmax(in[0].edges)
	case pyg.Reduce:
		v.nodes = r.reduce(op, in[0])
	case pyg.Layer:
		v.nodes = r.layer(op, in, s.Width)
	case pyg.Scale:
		v = r.scale(s, op, in[0])
	case pyg.Mul:
		if s.OnEdges {
			v = multiplyEdges(in[0], in[1].edges)
		} else {
			v.nodes = in[0].nodes.Mul(in[1].nodes)
		}
	default:
		var nodes []Nodes
		var edges []Edges
		for _, input := range in {
			nodes, edges = append(nodes, input.nodes), append(edges, input.edges)
		}
		if s.OnEdges {
			v.edges = r.onRows(s, edges)
		} else {
			v.nodes = r.onRows(s, nodes)
		}
	}
	if width := max(v.nodes.Width(), v.edges.Width()); width != s.Width {
		panic(fmt.Errorf("it gives %d numbers for each row, and %d in PyG", width, s.Width))
	}
	return v
}

// combinable is what Nodes and Edges have in common.
type combinable[R any] interface {
	Rows[R]
	Map(f func(*graph.Node) *graph.Node) R
	Add(R) R
	Concat(R) R
	Dropout(rate float64) R
}

// onRows runs the operations that are the same on nodes and on edges.
func (r replayer) onRows[R combinable[R]](s pyg.Step, in []R) R {
	x := in[0]
	switch op := s.Op.(type) {
	case pyg.Activation:
		return x.Map(Activation(op.Name).Apply)
	case pyg.Leaky:
		return x.Map(Leaky(op.Slope))
	case pyg.Add:
		return x.Add(in[1])
	case pyg.Concat:
		return concatenated(in)
	case pyg.Dropout:
		return x.Dropout(op.Rate)
	case pyg.Linear:
		return Linear{NoBias: !op.Bias}.Apply(r.in(op.Scope), x, s.Width)
	case pyg.Embedding:
		return Embedding{Count: op.Count}.Apply(r.in(op.Scope), x, s.Width)
	case pyg.BatchNorm:
		return BatchNorm{Eps: op.Eps, Momentum: op.Momentum, NoAffine: !op.Affine}.Apply(r.in(op.Scope), x)
	case pyg.LayerNorm:
		return LayerNorm{Eps: op.Eps, NoAffine: !op.Affine, NoBias: !op.Bias}.Apply(r.in(op.Scope), x)
	case pyg.Function:
		return r.function(s, op, in)
	}
	panic(fmt.Errorf("%T is an unknown operation", s.Op))
}

func concatenated[R combinable[R]](parts []R) R {
	if len(parts) == 1 {
		return parts[0]
	}
	half := len(parts) / 2 // so that no column is copied more than a few times
	return concatenated(parts[:half]).Concat(concatenated(parts[half:]))
}

// function hands several inputs to Transform side by side, and parts them again inside it.
func (r replayer) function[R combinable[R]](s pyg.Step, op pyg.Function, in []R) R {
	var tensors []*graph.Node
	for _, t := range op.Tensors {
		tensors = append(tensors, r.tensor(t))
	}
	return concatenated(in).Transform(s.Width, func(all *graph.Node) *graph.Node {
		defer blame(s)
		if len(in) == 1 {
			return op.Apply([]*graph.Node{all}, tensors)
		}
		parts, first := make([]*graph.Node, len(in)), 0
		for i, x := range in {
			parts[i] = graph.SliceAxis(all, 1, graph.AxisRange(first, first+x.Width()))
			first += x.Width()
		}
		return op.Apply(parts, tensors)
	})
}

// tensor returns a weight that belongs to no layer, or a constant. Nothing says
// how such a weight started, so training draws it from the range that it has now.
func (r replayer) tensor(t pyg.Tensor) *graph.Node {
	w := r.Weights[t.Name]
	if !t.Learned {
		return graph.Reshape(graph.Const(r.p.pass.Trace.Graph, w.Data), w.Dims...)
	}
	present := func([]int) (low, high float64) { return float64(slices.Min(w.Data)), float64(slices.Max(w.Data)) }
	return r.p.Weight(t.Name, present, w.Dims...)
}

// in returns a module's weights. The model itself may be a layer, whose scope is empty.
func (r replayer) in(scope string) Params {
	if scope == "" {
		return r.p
	}
	return r.p.In(scope)
}

func (r replayer) scale(s pyg.Step, op pyg.Scale, x stepValue) stepValue {
	factor := graph.Const(r.p.pass.Trace.Graph, float32(op.Factor))
	if op.Tensor != nil {
		factor = graph.Mul(factor, graph.Reshape(r.tensor(*op.Tensor)))
	}
	switch {
	case !s.OnEdges:
		return stepValue{nodes: x.nodes.Scale(factor)}
	case x.sent != nil:
		x.sent = new(x.sent.Scale(factor))
	}
	x.edges = x.edges.Map(func(e *graph.Node) *graph.Node { return graph.Mul(e, factor) })
	return x
}
