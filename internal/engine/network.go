package engine

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// ErrIgnoresMask is the error for explaining a model that passes no messages.
var ErrIgnoresMask = errors.New("gnn: the model passes no messages along edges, like an MLP, " +
	"and so ignores the edge mask: its output does not come through Layout.Sum, Mean, Max or Reduce")

// Forward describes a model's logits, and says over how many hops they have come.
type Forward func(p *Pass, features Input) (logits *Lazy, hops int)

// Network is a model without its weights' values, and what tracing it reveals. A
// model therefore need not declare its depth or its weights, and cannot declare
// them wrongly.
type Network struct {
	Forward Forward
	Traits
	// Learned lists the weights that training changes, and Buffers the others.
	Learned, Buffers []WeightSpec
}

// Traits are the facts about a network from which a layout is chosen.
type Traits struct {
	// Hops is how many edges away a node can still affect an output.
	Hops int
	// Outputs is the length of a row of logits.
	Outputs int
	// Widest is the longest row that is computed for a node or an edge.
	Widest int
	// Counts lists those that the network reads.
	Counts []Count
	// SendsCounts says that a message depends on a Count of its source, as in GCN.
	// An edit then reaches one hop further.
	SendsCounts bool
	// Additive says that masking one edge changes no other edge's coefficient, which
	// it does with attention or a maximum.
	Additive bool
	// LinearFirstHop says that the first hop only sums its masked messages.
	LinearFirstHop bool
	// MaxOfInput says that it takes a maximum of the input features themselves.
	MaxOfInput bool
	// EdgeRows says that the network needs a ListHop.
	EdgeRows bool
	// ReadsWeights and ReadsAttributes say that the output depends on those of the edges.
	ReadsWeights, ReadsAttributes bool
}

// EdgeCost says how many usual edges one of this network's is worth, in time and in
// memory. It is above 1 where long rows are computed for each edge, as in a maximum
// over raw features.
func (t Traits) EdgeCost() int {
	const usualWidth = 64
	if !t.EdgeRows {
		return 1
	}
	return max(t.Widest/usualWidth, 1)
}

// CountsOutgoing reports whether the network reads a Count of the edges out of a node.
func (t Traits) CountsOutgoing() bool {
	return slices.ContainsFunc(t.Counts, func(c Count) bool { return c.Of == Outgoing })
}

// NoteWidth tells the pass of a row of that length, for its Traits.
func (p *Pass) NoteWidth(width int) { p.traits.Widest = max(p.traits.Widest, width) }

// ReadWeights is EdgeWeights for a layer, which the Traits then show.
func (p *Pass) ReadWeights(data *graph.Node) *graph.Node {
	p.traits.ReadsWeights = true
	return EdgeWeights(data)
}

// ReadAttributes is ReadWeights for EdgeAttributes.
func (p *Pass) ReadAttributes(data *graph.Node) *graph.Node {
	p.traits.ReadsAttributes = true
	return EdgeAttributes(data)
}

// WeightSpec declares a weight.
type WeightSpec struct {
	Name string
	Dims []int
	// Low and High bound its first values.
	Low, High float64
	// OnInput marks a matrix that multiplies the input features.
	OnInput bool
	// Buffer marks a weight that training leaves alone.
	Buffer bool
}

// Parameter is a weight in a trace.
type Parameter struct {
	Name string
	Node *graph.Node
}

// Specs lists all the weights.
func (n *Network) Specs() []WeightSpec { return slices.Concat(n.Learned, n.Buffers) }

// declare returns a source of weights that notes each one asked for.
func (n *Network) declare(t *device.Trace) func(WeightSpec) Parameter {
	declared := map[string]*graph.Node{}
	return func(s WeightSpec) Parameter {
		if declared[s.Name] == nil {
			checkSize(s)
			if declared[s.Name] = t.Argument(device.Shape(s.Dims...)); s.Buffer {
				n.Buffers = append(n.Buffers, s)
			} else {
				n.Learned = append(n.Learned, s)
			}
		}
		if earlier := declared[s.Name].Shape().Dimensions; !slices.Equal(earlier, s.Dims) {
			panic(fmt.Errorf("gnn: weight %s is used with shapes %v and %v", s.Name, earlier, s.Dims))
		}
		return Parameter{s.Name, declared[s.Name]}
	}
}

func checkSize(s WeightSpec) {
	const limit = 1 << 28
	size := 1.0
	for _, n := range s.Dims {
		size *= float64(max(n, 0))
	}
	if size < 1 || size > limit {
		panic(fmt.Errorf("gnn: weight %s has shape %v, but must have 1 to %d numbers", s.Name, s.Dims, limit))
	}
}
