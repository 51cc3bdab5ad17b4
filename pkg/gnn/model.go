package gnn

import (
	"fmt"
	"maps"
	"math"
	"slices"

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

// L1 is for Known alone. It declares that another program scaled the features
// as Normalized does, and not with PyG's NormalizeFeatures.
const L1 Scaling = "l1"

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
	names   names
	doubts  doubts
}

// New returns a model with the given weights, which must be exactly those that
// the architecture asks for. It keeps their data.
func New(a Architecture, shape Shape, scaling Scaling, weights map[string]Tensor) (*Model, error) {
	if scaling != Normalized && scaling != Raw {
		return nil, fmt.Errorf("gnn: unknown feature scaling %q: use %s or %s", scaling, Raw, Normalized)
	}
	b, err := describe(a, shape)
	if err != nil {
		return nil, err
	}
	if err := b.checkWeights(weights); err != nil {
		return nil, err
	}
	return &Model{blueprint: b, scaling: scaling, weights: maps.Clone(weights)}, nil
}

// Untrained returns a model for g with its weights as training starts them.
func Untrained(a Architecture, g *graphs.Graph, scaling Scaling, seed uint64) (*Model, error) {
	b, err := describe(a, ShapeOf(g))
	if err != nil {
		return nil, err
	}
	weights := map[string]Tensor{}
	for _, s := range b.network.Specs() {
		random, data := seeded.Rand(seed, s.Name), make([]float32, device.Shape(s.Dims...).Size())
		for i := range data {
			data[i] = float32(s.Low + (s.High-s.Low)*random.Float64())
		}
		weights[s.Name] = Tensor{Dims: s.Dims, Data: data}
	}
	m, err := New(a, b.shape, scaling, weights)
	if err == nil {
		m.names = namesIn(g)
	}
	return m, err
}

func finite(data []float32) bool {
	return !slices.ContainsFunc(data, func(x float32) bool { return !(math.Abs(float64(x)) <= math.MaxFloat32) })
}

// Architecture returns the model without its weights.
func (m *Model) Architecture() Architecture { return m.architecture }

// Hops returns how many links away a node can still affect a prediction.
func (m *Model) Hops() int { return m.network.Hops }

// Classes returns the number of logits for each node.
func (m *Model) Classes() int { return m.shape.Classes }

// Shape returns what the model takes and gives, and how it reads a graph.
func (m *Model) Shape() Shape { return m.shape }

// Scaling returns what the model does to features first.
func (m *Model) Scaling() Scaling { return m.scaling }

// Weights returns the weights by name. Their data must not be written to.
func (m *Model) Weights() map[string]Tensor { return maps.Clone(m.weights) }

// WithWeights returns the model with some of its weights replaced. It keeps their data.
func (m *Model) WithWeights(weights map[string]Tensor) (*Model, error) {
	changed := *m
	changed.weights = m.Weights()
	maps.Copy(changed.weights, weights)
	if err := m.checkWeights(changed.weights); err != nil {
		return nil, err
	}
	return &changed, nil
}
