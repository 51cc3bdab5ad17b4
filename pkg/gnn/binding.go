package gnn

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Binding is a model on a graph: what explainers and attacks work on. It is
// safe for concurrent use.
type Binding struct {
	model    *Model
	graph    *graphs.Graph
	features *graphs.Features // scaled
	// projections holds X Wᵀ by weight name. No edit of the links changes it.
	projections map[string]func() []float32
}

// On binds the model to a graph. Classes and features are matched by their
// names, so the Binding's graph has the model's, in the model's order.
//
// Weights that another program trained are refused, with ErrChangedGraph or
// ErrTwoScalings, on a graph where they might not give that program's logits.
func (m *Model) On(g *graphs.Graph) (*Binding, error) {
	g, err := m.inModelsFeatures(g)
	if err != nil {
		return nil, err
	}
	if g, err = m.inModelsClasses(g); err != nil {
		return nil, err
	}
	if err := m.doubts.check(m.architecture, g); err != nil {
		return nil, err
	}
	b := &Binding{m, g, m.scaling.apply(g.Features()), map[string]func() []float32{}}
	for name, w := range m.weights {
		b.projections[name] = sync.OnceValue(func() []float32 { return b.features.Project(w.Data) })
	}
	return b, nil
}

// Model returns the model.
func (b *Binding) Model() *Model { return b.model }

// Graph returns the graph, with the model's classes and features.
func (b *Binding) Graph() *graphs.Graph { return b.graph }

// Apply returns the same model on the edited graph.
func (b *Binding) Apply(flips graphs.Flips) (*Binding, error) {
	edited, err := b.graph.Apply(flips)
	if err != nil {
		return nil, err
	}
	return &Binding{b.model, edited, b.features, b.projections}, nil
}

// Predict computes every node's logits.
func (b *Binding) Predict(job device.Job) (*Prediction, error) {
	return b.PredictAlong(BothWays(slices.Collect(b.graph.Links())), job)
}

// PredictAlong is Predict when messages go along the given edges, one way
// each, in place of the graph's links.
func (b *Binding) PredictAlong(edges []Edge, job device.Job) (*Prediction, error) {
	d := job.On()
	out, err := d.Eval(func(t *device.Trace) []*graph.Node { return []*graph.Node{b.Soft(t, edges, nil, nil)} })
	if err != nil {
		return nil, err
	}
	logits := out[0][:b.graph.NumNodes()*b.model.classes]
	if !finite(logits) {
		return nil, errors.New("gnn: the model's logits hold NaN or infinity")
	}
	return &Prediction{Logits: logits, Classes: b.model.classes, Backend: d.String()}, nil
}

// Soft traces the logits of the nodes when they are joined by edges, in place
// of the graph's links. Edge i counts strength[i] times, or once if strength
// is nil; it is a column, and may be longer than edges. Weights, in the order
// of Model.Tensors, take the place of the model's own unless they are nil. The
// result is [rows, classes], with padding after the last node.
func (b *Binding) Soft(t *device.Trace, edges []Edge, strength *graph.Node, weights []*graph.Node) *graph.Node {
	return b.whole(b.softHop(t, edges, strength), weights)
}

func (b *Binding) softHop(t *device.Trace, edges []Edge, strength *graph.Node) *flatHop {
	nodes := b.graph.NumNodes()
	for _, e := range edges {
		if e.Source == e.Target || min(e.Source, e.Target) < 0 || max(e.Source, e.Target) >= nodes {
			panic(fmt.Errorf("gnn: edge %d to %d is a self-loop, or names a node outside 0 to %d", e.Source, e.Target, nodes-1))
		}
	}
	w := wire(nodes, edges)
	h := newFlatHop(&pass{trace: t}, w, nodes)
	if strength != nil {
		h.link = h.perEdge(w.rank, ops.Dim(strength, 0)).Gather(strength)
	}
	return h
}

// whole runs the model with one hop over all the nodes.
func (b *Binding) whole(h *flatHop, weights []*graph.Node) *graph.Node {
	p := h.pass
	p.hops, p.degree = []hop{h}, p.constant(func() *graph.Node { return h.group.Sum(h.link) })
	return b.logits(p, p.padded(b.graph.Nodes()), weights)
}

// Dense traces the logits [nodes, classes] under a soft adjacency matrix with
// a zero diagonal, where row v weighs the edges into v. Weights are as in Soft.
func (b *Binding) Dense(t *device.Trace, adjacency *graph.Node, weights []*graph.Node) *graph.Node {
	p := &pass{trace: t, hops: []hop{denseHop{adjacency}}}
	p.degree = p.constant(func() *graph.Node { return graph.ReduceAndKeep(adjacency, graph.ReduceSum, 1) })
	return b.logits(p, b.graph.Nodes(), weights)
}

// logits runs the model on a pass whose level 0 has the given nodes.
func (b *Binding) logits(p *pass, inputs []int, weights []*graph.Node) *graph.Node {
	var input Nodes
	if weights == nil {
		weights, input = p.trace.FeedAll(b.model.Tensors()), b.frozenInput(p, inputs)
	} else {
		input = p.learningInput(b.features, inputs)
	}
	return b.run(p, input, weights)
}

func (b *Binding) run(p *pass, input Nodes, weights []*graph.Node) *graph.Node {
	p.weight = b.model.using(weights)
	return p.run(b.model.architecture, input, b.model.classes).value.get()
}

// padded returns the nodes of a level's rows, with None for its padding.
func (p *pass) padded(nodes []int) []int {
	return ops.Pad(nodes, ops.Padded(p.trace.Device, len(nodes)), ops.None)
}

// setDegrees takes the degrees of the rows at level 0 from the whole graph.
func (p *pass) setDegrees(g *graphs.Graph, nodes []int) {
	p.degree = p.constant(func() *graph.Node {
		degrees := slices.Repeat([]float32{1}, len(nodes))
		for row, v := range nodes {
			if v != ops.None {
				degrees[row] = float32(g.Degree(v))
			}
		}
		return p.trace.Floats(degrees, len(nodes), 1)
	})
}
