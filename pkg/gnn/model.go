package gnn

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/internal/seeded"
	"github.com/gnnprobe/gnnprobe/internal/tensorfile"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Scaling says what is done to the features before a model sees them.
type Scaling string

// The scalings.
const (
	Normalized Scaling = "normalized" // each row is divided by the sum of its magnitudes
	Raw        Scaling = "raw"
)

func (s Scaling) apply(x *graphs.Features) *graphs.Features {
	if s == Normalized {
		return x.Normalized()
	}
	return x
}

// Tensor is a row-major array, with the fields Dims []int and Data []float32.
type Tensor = tensorfile.Tensor

// Model is an architecture with its weights. It never changes.
type Model struct {
	blueprint
	scaling Scaling
	weights map[string]Tensor
}

// blueprint is what tracing an architecture reveals. A model therefore need
// not declare its depth or its weights, and cannot declare them wrongly.
type blueprint struct {
	architecture      Architecture
	features, classes int
	hops              int
	widest            int  // the widest row after a linear map
	sendsDegree       bool // whether a message depends on its source's degree, as in GCN
	specs             []weightSpec
	fingerprint       string
}

func describe(a Architecture, features, classes int) (blueprint, error) {
	b := blueprint{architecture: a, features: features, classes: classes, widest: classes}
	if a == nil {
		return b, errors.New("gnn: no architecture was given")
	}
	traced, err := device.Fingerprint(func(t *device.Trace) []*graph.Node {
		const nodes = 3
		p := &pass{trace: t, random: ops.NewRandom(t, 0), weight: b.declare(t)}
		h := &watchedHop{hop: newFlatHop(p, wire(nodes, []Edge{{0, 1}, {1, 0}}), nodes), received: map[*graph.Node]bool{}}
		p.hops = []hop{h}
		p.degree = p.constant(func() *graph.Node { return t.Argument(device.Shape(nodes, 1)) })
		output := p.run(a, p.sparseInput(entries{}, nodes, features, nil), classes)
		logits := output.value.get()
		b.hops, b.sendsDegree = output.level, h.sends(p.degree.node)
		return []*graph.Node{logits}
	})
	sum := sha256.Sum256(fmt.Append(nil, traced, b.specs))
	b.fingerprint = hex.EncodeToString(sum[:])
	return b, err
}

// declare returns a source of weights that notes each one asked for.
func (b *blueprint) declare(t *device.Trace) func(weightSpec) parameter {
	declared := map[string]*graph.Node{}
	return func(s weightSpec) parameter {
		const limit = 1 << 28
		if declared[s.name] == nil {
			size := 1.0
			for _, n := range s.dims {
				size *= float64(max(n, 0))
			}
			if size < 1 || size > limit {
				panic(fmt.Errorf("gnn: weight %s has shape %v, but must have 1 to %d numbers", s.name, s.dims, limit))
			}
			declared[s.name], b.specs = t.Argument(device.Shape(s.dims...)), append(b.specs, s)
			if len(s.dims) == 2 {
				b.widest = max(b.widest, s.dims[0])
			}
		}
		if earlier := declared[s.name].Shape().Dimensions; !slices.Equal(earlier, s.dims) {
			panic(fmt.Errorf("gnn: weight %s is used with shapes %v and %v", s.name, earlier, s.dims))
		}
		return parameter{s.name, declared[s.name]}
	}
}

// using returns a source of the given weights, which are in the order of specs.
func (b *blueprint) using(weights []*graph.Node) func(weightSpec) parameter {
	return func(s weightSpec) parameter {
		return parameter{s.name, weights[slices.IndexFunc(b.specs, func(other weightSpec) bool { return other.name == s.name })]}
	}
}

// Fingerprint returns a hash of everything that a computes for that many
// features and classes: its operations, constants, weight names and initial
// ranges. Editing a layer's code changes it.
func Fingerprint(a Architecture, features, classes int) (string, error) {
	b, err := describe(a, features, classes)
	return b.fingerprint, err
}

// New returns a model with the given weights, which must be exactly those that
// the architecture asks for. It keeps their data.
func New(a Architecture, features, classes int, scaling Scaling, weights map[string]Tensor) (*Model, error) {
	if scaling != Normalized && scaling != Raw {
		return nil, fmt.Errorf("gnn: unknown feature scaling %q: use %s or %s", scaling, Raw, Normalized)
	}
	b, err := describe(a, features, classes)
	if err != nil {
		return nil, err
	}
	unused := maps.Clone(weights)
	for _, s := range b.specs {
		w, found := weights[s.name]
		switch {
		case !found:
			return nil, fmt.Errorf("gnn: %s needs the weight %s, which is missing", Name(a), s.name)
		case !slices.Equal(w.Dims, s.dims) || len(w.Data) != device.Shape(s.dims...).Size():
			return nil, fmt.Errorf("gnn: weight %s has shape %v, but %s needs %v", s.name, w.Dims, Name(a), s.dims)
		case !finite(w.Data):
			return nil, fmt.Errorf("gnn: weight %s holds NaN or infinity", s.name)
		}
		delete(unused, s.name)
	}
	if len(unused) > 0 {
		return nil, fmt.Errorf("gnn: %s has no use for the weights %q", Name(a), slices.Sorted(maps.Keys(unused)))
	}
	return &Model{b, scaling, maps.Clone(weights)}, nil
}

// Untrained returns a model for g with its weights as training starts them.
func Untrained(a Architecture, g *graphs.Graph, scaling Scaling, seed uint64) (*Model, error) {
	b, err := describe(a, g.Features().Width(), len(g.Classes()))
	if err != nil {
		return nil, err
	}
	weights := map[string]Tensor{}
	for _, s := range b.specs {
		random, data := seeded.Rand(seed, s.name), make([]float32, device.Shape(s.dims...).Size())
		for i := range data {
			data[i] = float32(s.low + (s.high-s.low)*random.Float64())
		}
		weights[s.name] = Tensor{Dims: s.dims, Data: data}
	}
	return New(a, b.features, b.classes, scaling, weights)
}

func finite(data []float32) bool {
	return !slices.ContainsFunc(data, func(x float32) bool { return !(math.Abs(float64(x)) <= math.MaxFloat32) })
}

// Architecture returns the model without its weights.
func (m *Model) Architecture() Architecture { return m.architecture }

// Hops returns how many links away a node can still affect a prediction.
func (m *Model) Hops() int { return m.hops }

// Classes returns the number of logits for each node.
func (m *Model) Classes() int { return m.classes }

// Scaling returns what the model does to features first.
func (m *Model) Scaling() Scaling { return m.scaling }

// Weights returns the weights by name. Their data must not be written to.
func (m *Model) Weights() map[string]Tensor { return maps.Clone(m.weights) }

// Tensors returns copies of the weights, in the order that Binding.Soft and
// Binding.Dense take.
func (m *Model) Tensors() []*tensors.Tensor {
	values := make([]*tensors.Tensor, len(m.specs))
	for i, s := range m.specs {
		values[i] = tensors.FromFlatDataAndDimensions(m.weights[s.name].Data, s.dims...)
	}
	return values
}

// WithWeights returns the model with other weights, given in the order of Tensors.
func (m *Model) WithWeights(data [][]float32) (*Model, error) {
	weights := map[string]Tensor{}
	for i, s := range m.specs[:min(len(data), len(m.specs))] {
		weights[s.name] = Tensor{Dims: s.dims, Data: data[i]}
	}
	return New(m.architecture, m.features, m.classes, m.scaling, weights)
}
