package gnn

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/gnnprobe/gnnprobe/internal/pyg"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// recordingOf returns nil for a model that gnnprobe.export did not record.
func recordingOf(a Architecture) *recorded {
	a, _ = withoutSingleLogit(a)
	r, _ := a.(*recorded)
	return r
}

// decodeExport builds the model that a file's recording describes, and proves it on the probes.
func decodeExport(info fileInfo, weights map[string]Tensor, known Known) (*Model, error) {
	if err := known.checkAgainstExport(); err != nil {
		return nil, err
	}
	network, err := pyg.Read(info.Sealed, weights, info.Retrained)
	if err != nil {
		return nil, fmt.Errorf("gnn: %w", err)
	}
	r := &recorded{network, info.Sealed, weights}
	if !info.Retrained {
		info.Scaling, info.Reading, info.Attributes = Raw, network.Reading(), network.Attributes
	}
	info.Features = network.Features
	info = info.withOutputs(network.Logits().Width)
	if err := cmp.Or(info.check(len(weights)), known.checkAgainst(info)); err != nil {
		return nil, err
	}
	a, err := info.architecture(r)
	if err != nil {
		return nil, err
	}
	b, err := describe(a, info.shape())
	if err != nil {
		return nil, err
	}
	// PyG's layers hold weights that their options leave unused.
	used := maps.Clone(network.Weights)
	maps.DeleteFunc(used, func(name string, _ Tensor) bool { return !b.asksFor(name) })
	m, err := New(a, info.shape(), info.Scaling, used)
	if err != nil {
		return nil, err
	}
	m.names = info.names
	return m, r.checkProbes(m)
}

// saved returns what a file must hold of a model with this architecture. It is
// the export as it was read, unless the model has been trained since.
func (a *recorded) saved(m *Model) (weights map[string]Tensor, retrained bool) {
	retrained = a.Probes == nil || m.scaling != Raw || m.shape.Reading != a.Reading()
	for name, w := range m.weights {
		retrained = retrained || !slices.Equal(w.Data, a.Weights[name].Data)
	}
	weights = maps.Clone(a.exported)
	if retrained {
		maps.Copy(weights, m.weights)
	}
	return weights, retrained
}

// checkGraph refuses a graph on which the model would not be PyG's.
func (a *recorded) checkGraph(g *graphs.Graph) error {
	if a.AddsLoops != "" && g.NumSelfLoops() > 0 {
		return fmt.Errorf("gnn: %s gets added self-loops beside the %d that the graph has, which is not supported: "+
			"call remove_self_loops before adding them, on the graph or in the model", a.AddsLoops, g.NumSelfLoops())
	}
	return nil
}

// Output returns a prediction as the model's author sees it. For a model from
// gnnprobe.export, that is what its forward returns: after any last softmax, and
// with a single logit if it has one. For any other it is the logits.
func (m *Model) Output(p *Prediction) Tensor {
	nodes := len(p.Logits) / p.Classes
	r := recordingOf(m.architecture)
	if r == nil {
		return Tensor{Dims: []int{nodes, p.Classes}, Data: p.Logits}
	}
	output := Tensor{Dims: []int{nodes}, Data: r.Output(r.ownLogits(p.Logits))}
	if !r.Flat {
		output.Dims = append(output.Dims, r.Logits().Width)
	}
	return output
}

// ownLogits undoes singleLogit, if the model has one logit.
func (a *recorded) ownLogits(logits []float32) []float32 {
	if a.Logits().Width > 1 {
		return logits
	}
	own := make([]float32, len(logits)/2)
	for v := range own {
		own[v] = logits[2*v+1]
	}
	return own
}

// losesDirections reports whether g's reading mirrors edges that were meant to go one
// way. A list that names every link once means no direction, unless it is from an export.
func losesDirections(g *graphs.Graph) bool {
	mirrored := g.Cleaning().Mirrored
	output, _ := g.Output()
	return mirrored > 0 && (mirrored < g.NumLinks() || output != nil)
}
