package engine

import (
	"slices"
	"sync"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/gnnprobe/gnnprobe/internal/tensorfile"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Bound is a network with its weights, on a graph: what every layout starts from.
// It is safe for concurrent use.
type Bound struct {
	Network
	Graph *graphs.Graph
	// Features are the graph's, scaled as the network takes them.
	Features *graphs.Features

	weights map[string]tensorfile.Tensor
	// projections holds X Wᵀ by weight name. No edit of the links changes it.
	projections map[string]func() []float32
}

// Bind puts a network with those weights on a graph.
func Bind(n Network, weights map[string]tensorfile.Tensor, g *graphs.Graph, features *graphs.Features) *Bound {
	b := &Bound{n, g, features, weights, map[string]func() []float32{}}
	for name, w := range weights {
		b.projections[name] = sync.OnceValue(func() []float32 { return features.Project(w.Data) })
	}
	return b
}

// Handle carries a Bound inside a public type without adding to that type's API.
// The type embeds it under an unexported alias, and this module's packages call Of.
type Handle struct{ bound *Bound }

// NewHandle returns a Handle on b.
func NewHandle(b *Bound) Handle { return Handle{b} }

func (h Handle) engine() *Bound { return h.bound }

// Of returns the Bound in a value that embeds a Handle, such as a *gnn.Binding.
func Of(holder interface{ engine() *Bound }) *Bound { return holder.engine() }

// NewPass starts a pass in t. The layout then sets its Hops and its Tally.
func (b *Bound) NewPass(t *device.Trace) *Pass { return &Pass{Trace: t, Edges: KindOf(b.Graph)} }

// Tensors returns copies of the Learned weights.
func (b *Bound) Tensors() []*tensors.Tensor {
	values := make([]*tensors.Tensor, len(b.Learned))
	for i, s := range b.Learned {
		values[i] = tensors.FromFlatDataAndDimensions(b.weights[s.Name].Data, s.Dims...)
	}
	return values
}

// Named gives names and shapes to values of the Learned weights.
func (b *Bound) Named(learned [][]float32) map[string]tensorfile.Tensor {
	weights := map[string]tensorfile.Tensor{}
	for i, s := range b.Learned {
		weights[s.Name] = tensorfile.Tensor{Dims: s.Dims, Data: learned[i]}
	}
	return weights
}

// Run describes the logits of a pass's last level. Nothing is traced until they
// are read. Learned takes the place of the Learned weights, unless it is nil.
func (b *Bound) Run(p *Pass, features Input, learned []*graph.Node) *Lazy {
	if learned == nil {
		learned = p.Trace.FeedAll(b.Tensors())
	}
	p.weight = func(s WeightSpec) Parameter {
		if k := slices.IndexFunc(b.Learned, func(other WeightSpec) bool { return other.Name == s.Name }); k >= 0 {
			return Parameter{s.Name, learned[k]}
		}
		return Parameter{s.Name, p.Trace.Floats(b.weights[s.Name].Data, s.Dims...)}
	}
	logits, _ := b.Forward(p, features)
	return logits
}

// Logits traces Run for a pass whose level 0 has the given nodes.
func (b *Bound) Logits(p *Pass, nodes []int, learned []*graph.Node) *graph.Node {
	if learned == nil {
		return b.Run(p, b.FrozenInput(p, nodes), nil).Get()
	}
	return b.Run(p, p.learningInput(b.Features, nodes), learned).Get()
}
