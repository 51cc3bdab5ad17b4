package gnn

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// blueprint is what tracing an architecture reveals. A model therefore need
// not declare its depth or its weights, and cannot declare them wrongly.
type blueprint struct {
	architecture      Architecture
	features, classes int
	hops              int
	widest            int  // the widest row after a linear map
	sendsDegree       bool // whether a message depends on its source's degree, as in GCN
	specs             []weightSpec
}

func newBlueprint(a Architecture, features, classes int) blueprint {
	return blueprint{architecture: a, features: features, classes: classes, widest: classes}
}

func describe(a Architecture, features, classes int) (blueprint, error) {
	b := newBlueprint(a, features, classes)
	err := device.Inspect(b.discover)
	return b, err
}

// discover traces the architecture on a tiny graph, and fills in the blueprint.
func (b *blueprint) discover(t *device.Trace) []*graph.Node {
	if b.architecture == nil {
		panic(errors.New("gnn: no architecture was given"))
	}
	const nodes = 3
	p := &pass{trace: t, random: ops.NewRandom(t, 0), weight: b.declare(t)}
	h := &watchedHop{hop: newFlatHop(p, wire(nodes, []Edge{{Target: 1}, {Source: 1}}), nodes), received: map[*graph.Node]bool{}}
	p.hops = []hop{h}
	p.degree = p.constant(func() *graph.Node { return t.Argument(device.Shape(nodes, 1)) })
	output := p.run(b.architecture, p.sparseInput(entries{}, nodes, b.features, nil), b.classes)
	logits := output.value.get()
	b.hops, b.sendsDegree = output.level, h.sends(p.degree.node)
	return []*graph.Node{logits}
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
// features and classes: its operations, constants, gradients, weight names and
// initial ranges. Editing a layer's code changes it.
func Fingerprint(a Architecture, features, classes int) (string, error) {
	b := newBlueprint(a, features, classes)
	traced, err := device.Fingerprint(b.discover)
	sum := sha256.Sum256(fmt.Append(nil, traced, b.specs))
	return hex.EncodeToString(sum[:]), err
}

func (b *blueprint) asksFor(name string) bool {
	return slices.ContainsFunc(b.specs, func(s weightSpec) bool { return s.name == name })
}

// checkWeights refuses any but exactly the weights that the architecture asks for.
func (b *blueprint) checkWeights(weights map[string]Tensor) error {
	name, unused := Name(b.architecture), maps.Clone(weights)
	for _, s := range b.specs {
		w, found := weights[s.name]
		switch {
		case !found:
			return fmt.Errorf("gnn: %s needs the weight %s, which is missing", name, s.name)
		case !slices.Equal(w.Dims, s.dims) || len(w.Data) != device.Shape(s.dims...).Size():
			return fmt.Errorf("gnn: weight %s has shape %v, but %s needs %v", s.name, w.Dims, name, s.dims)
		case !finite(w.Data):
			return fmt.Errorf("gnn: weight %s holds NaN or infinity", s.name)
		}
		delete(unused, s.name)
	}
	if len(unused) > 0 {
		return fmt.Errorf("gnn: %s has no use for the weights %q", name, slices.Sorted(maps.Keys(unused)))
	}
	return nil
}
