package gnn

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Shape is what a model takes and gives, which fixes the sizes of its weights.
type Shape struct {
	Features, Classes int
	// Reading is how its graph's links are read, and Attributes how many an edge then has.
	Reading    graphs.Reading
	Attributes int
}

// ShapeOf returns the shape of a model for g.
func ShapeOf(g *graphs.Graph) Shape {
	return Shape{g.Features().Width(), len(g.Classes()), g.Reading(), g.NumAttributes()}
}

// blueprint is an architecture at one shape, with what tracing it has revealed.
type blueprint struct {
	architecture Architecture
	shape        Shape
	network      engine.Network
}

func describe(a Architecture, shape Shape) (blueprint, error) {
	shape.Reading = shape.Reading.WithDefaults()
	b := blueprint{architecture: a, shape: shape}
	err := device.Inspect(b.discover)
	return b, err
}

// discover traces the architecture, and fills in the network.
func (b *blueprint) discover(t *device.Trace) []*graph.Node {
	s := b.shape
	switch {
	case b.architecture == nil:
		panic(errors.New("gnn: no architecture was given"))
	case s.Attributes < 0 || s.Reading.Attributed != (s.Attributes > 0):
		panic(fmt.Errorf("gnn: a graph that is %s cannot have %d edge attributes", s.Reading, s.Attributes))
	}
	b.network.Forward = forward(b.architecture, s.Classes)
	edges := engine.EdgeKind{SelfLoops: !s.Reading.Cleans(), Weighted: s.Reading.Weighted, Attributes: s.Attributes}
	return []*graph.Node{b.network.Discover(t, s.Features, edges)}
}

// forward returns the architecture as the engine runs it.
func forward(a Architecture, classes int) engine.Forward {
	return func(p *engine.Pass, features engine.Input) (*engine.Lazy, int) {
		p.NoteWidth(classes)
		output := a.Forward(Params{pass: p}, Layout{pass: p}, inputNodes(p, 0, features), classes)
		if output.width != classes {
			panic(fmt.Errorf("gnn: the model gives %d numbers for each node, but there are %d classes", output.width, classes))
		}
		return output.value, output.level
	}
}

// Fingerprint returns a hash of everything that a computes at that shape: its
// operations, constants, gradients, weight names and initial ranges. Editing a
// layer's code changes it.
func Fingerprint(a Architecture, shape Shape) (string, error) {
	b := blueprint{architecture: a, shape: shape}
	traced, err := device.Fingerprint(b.discover)
	sum := sha256.Sum256(fmt.Append(nil, traced, b.network.Specs()))
	return hex.EncodeToString(sum[:]), err
}

func (b *blueprint) asksFor(name string) bool {
	return slices.ContainsFunc(b.network.Specs(), func(s engine.WeightSpec) bool { return s.Name == name })
}

// checkWeights refuses any but exactly the weights that the architecture asks for.
func (b *blueprint) checkWeights(weights map[string]Tensor) error {
	name, unused := Name(b.architecture), maps.Clone(weights)
	for _, s := range b.network.Specs() {
		w, found := weights[s.Name]
		switch {
		case !found:
			return fmt.Errorf("gnn: %s needs the weight %s, which is missing", name, s.Name)
		case !slices.Equal(w.Dims, s.Dims) || len(w.Data) != device.Shape(s.Dims...).Size():
			return fmt.Errorf("gnn: weight %s has shape %v, but %s needs %v", s.Name, w.Dims, name, s.Dims)
		case !finite(w.Data):
			return fmt.Errorf("gnn: weight %s holds NaN or infinity", s.Name)
		}
		delete(unused, s.Name)
	}
	if len(unused) > 0 {
		return fmt.Errorf("gnn: %s has no use for the weights %q", name, slices.Sorted(maps.Keys(unused)))
	}
	return nil
}
