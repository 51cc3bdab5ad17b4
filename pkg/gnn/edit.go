package gnn

import (
	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Edit is Apply for an edit that may also change features and inject nodes. Their
// features are the Binding's graph's, in the model's order and before its scaling.
func (b *Binding) Edit(e graphs.Edit) (*Binding, error) {
	if len(e.Features) == 0 && e.Injected == nil {
		return b.Apply(e.Flips) // which keeps what was computed from the features
	}
	g, err := b.Graph().Edited(e)
	if err != nil {
		return nil, err
	}
	m := b.model
	return &Binding{m, engine.NewHandle(engine.Bind(m.network, m.weights, g, m.scaling.apply(g.Features())))}, nil
}
