package gnn

import (
	"errors"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/layout/whole"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Binding is a model on a graph: what explainers and attacks work on. It is
// safe for concurrent use.
type Binding struct {
	model *Model
	handle
}

// handle lets this module's other packages reach the engine, through engine.Of.
type handle = engine.Handle

// On binds the model to a graph. The Binding's graph is read as the model's was.
// Its classes and features are matched by their names, so it has the model's, in
// the model's order.
//
// Weights that another program trained are refused, with ErrChangedGraph or
// ErrTwoScalings, on a graph where they might not give that program's logits.
func (m *Model) On(g *graphs.Graph) (*Binding, error) {
	g, err := m.inModelsReading(g)
	if err != nil {
		return nil, err
	}
	if g, err = m.inModelsFeatures(g); err != nil {
		return nil, err
	}
	if g, err = m.inModelsClasses(g); err != nil {
		return nil, err
	}
	if err := m.doubts.check(m.architecture, g); err != nil {
		return nil, err
	}
	return &Binding{m, engine.NewHandle(engine.Bind(m.network, m.weights, g, m.scaling.apply(g.Features())))}, nil
}

// Model returns the model.
func (b *Binding) Model() *Model { return b.model }

// Graph returns the graph, with the model's reading, classes and features.
func (b *Binding) Graph() *graphs.Graph { return engine.Of(b).Graph }

// Apply returns the same model on the edited graph.
func (b *Binding) Apply(flips graphs.Flips) (_ *Binding, err error) {
	edited := *engine.Of(b)
	if edited.Graph, err = b.Graph().Apply(flips); err != nil {
		return nil, err
	}
	return &Binding{b.model, engine.NewHandle(&edited)}, nil
}

// Predict computes every node's logits.
func (b *Binding) Predict(job device.Job) (*Prediction, error) {
	return b.PredictAlong(b.Graph().Edges(), job)
}

// PredictAlong is Predict when messages go along the given edges, one way each,
// in place of the graph's. One that the graph lacks carries what an inserted edge does.
func (b *Binding) PredictAlong(edges []Edge, job device.Job) (*Prediction, error) {
	d := job.On()
	out, err := d.Eval(func(t *device.Trace) []*graph.Node {
		return []*graph.Node{whole.Logits(t, engine.Of(b), edges, nil, nil)}
	})
	if err != nil {
		return nil, err
	}
	logits := out[0][:b.Graph().NumNodes()*b.model.Classes()]
	if !finite(logits) {
		return nil, errors.New("gnn: the model's logits hold NaN or infinity")
	}
	return &Prediction{Logits: logits, Classes: b.model.Classes(), Backend: d.String()}, nil
}
