package gnn

import (
	"fmt"
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/layout/whole"
	"github.com/gnnprobe/gnnprobe/internal/pyg"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// checkProbes refuses a model that does not give PyG's answers on the recording's random graphs.
func (a *recorded) checkProbes(m *Model) error {
	for _, probe := range a.Probes {
		g, err := a.Graph(probe)
		if err != nil {
			return fmt.Errorf("gnn: one of the recording's probes is damaged: %w", err)
		}
		if a.checkGraph(g) != nil {
			continue // Model.On refuses such a graph too
		}
		for _, run := range probe.Runs {
			logits, err := runProbe(m, m.architecture, m.Classes(), g, run)
			if err != nil {
				return err
			}
			if !a.Agrees(run, a.ownLogits(logits)) {
				return a.firstDifference(m, g, run)
			}
		}
	}
	return nil
}

// runProbe returns the rows, of that width, that an architecture gives with the model's weights.
func runProbe(m *Model, a Architecture, width int, g *graphs.Graph, run pyg.Run) ([]float32, error) {
	var mask []float32
	for id := range run.Mask {
		mask = append(mask, run.Mask[g.Listed(id)])
	}
	network := m.network
	network.Forward = forward(a, width)
	bound := engine.Bind(network, m.weights, g, g.Features())
	out, err := device.Job{}.On().Eval(func(t *device.Trace) []*graph.Node {
		return []*graph.Node{whole.Masked(t, bound, mask)}
	})
	if err != nil {
		return nil, err
	}
	return out[0][:g.NumNodes()*width], nil
}

// firstDifference returns the error for a run that failed, which names the step to blame.
func (a *recorded) firstDifference(m *Model, g *graphs.Graph, run pyg.Run) error {
	s := sketching{recorded: a}
	for i, step := range a.Steps {
		if _, isInput := step.Op.(pyg.Features); !isInput && !step.OnEdges {
			s.steps = append(s.steps, i)
		}
	}
	blamed := a.Logits()
	if sketches, err := runProbe(m, s, len(s.steps), g, run); err == nil {
		for column, i := range s.steps {
			var sketch []float32
			for row := range slices.Chunk(sketches, len(s.steps)) {
				sketch = append(sketch, row[column])
			}
			if !run.Agrees(a.Steps[i], sketch) {
				blamed = a.Steps[i]
				break
			}
		}
	}
	when := ""
	if run.Mask != nil {
		when = " under an explainer's mask"
	}
	return fmt.Errorf("gnn: %s is the first step that differs from PyG's on a test graph%s, so gnnprobe cannot run %s",
		blamed.Source, when, a.Name)
}

// sketching is an architecture whose output has a column for each of the given steps: its sketch.
type sketching struct {
	*recorded
	steps []int
}

func (a sketching) Forward(p Params, g Layout, x Nodes, _ int) Nodes {
	values := a.replay(p, g, x)
	var sketches []Nodes
	for _, i := range a.steps {
		sketches = append(sketches, values[i].nodes.Transform(1, func(rows *graph.Node) *graph.Node {
			factors := graph.Const(rows.Graph(), [][]float32{pyg.SketchFactors(a.Steps[i].Width)})
			return graph.ReduceAndKeep(graph.Mul(rows, factors), graph.ReduceSum, 1)
		}))
	}
	return concatenated(sketches)
}

// checkOutput compares an exported model with PyG on g, if that is the graph of its export.
func (b *Binding) checkOutput(g *graphs.Graph) error {
	a := recordingOf(b.model.architecture)
	if a == nil || a.Probes == nil {
		return nil
	}
	want, exported := a.Exported(g)
	if !exported {
		return nil
	}
	p, err := b.Predict(device.Job{})
	if err != nil {
		return err
	}
	if err := a.CheckOutput(a.ownLogits(p.Logits), want); err != nil {
		return fmt.Errorf("gnn: %w", err)
	}
	return nil
}
