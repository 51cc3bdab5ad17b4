package explain

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/layout/coalition"
	"github.com/gnnprobe/gnnprobe/internal/layout/trial"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Deletion weighs a link by how far the class's score falls when that link is really deleted,
// with degrees and attention counted again. A link that counts against the class has a
// negative weight. It is the default explainer, and its masks are ByLink.
//
// Links can stand in for each other, so the first three are chosen together: of the seven
// heaviest, the set whose deletion does the most. Where that moves a link up, its weight is
// raised to just above those that it passes.
//
// A link costs the values that it changes, once for all the nodes that it reaches.
type Deletion struct {
	// Score defaults to LogOdds.
	Score Score
	// Reach is how many hops from a node its links may lie. The default is the model's
	// hops, or 3 for a model of over four.
	Reach int
	// TopK keeps only each node's most supporting links. Under 3, that many are chosen together.
	TopK int
	// Labels and Memory are as in GNNExplainer.
	Labels gnn.Labels
	Memory int
}

// WithDefaults returns e with every default that does not depend on the model written out.
func (e Deletion) WithDefaults() Deletion {
	e.Score, e.Labels = cmp.Or(e.Score, LogOdds), cmp.Or(e.Labels, gnn.PredictedLabels)
	e.Memory = cmp.Or(e.Memory, DefaultMemory)
	return e
}

func (Deletion) String() string { return "Deletion" }

// Explain implements Explainer.
func (e Deletion) Explain(ctx context.Context, model *gnn.Binding, targets []int, job device.Job) (*Masks, error) {
	const deepReach = 3
	if e = e.WithDefaults(); e.Reach < 0 {
		return nil, fmt.Errorf("explain: a reach is a number of hops, and cannot be %d", e.Reach)
	}
	if e.Reach == 0 && isDeep(model) {
		e.Reach = deepReach
	}
	e.Reach = min(cmp.Or(e.Reach, model.Model().Hops()), model.Model().Hops())
	if err := e.Score.check(); err != nil {
		return nil, err
	}
	s, err := startGames(e.String(), model, targets, e.TopK, e.Labels, e.Memory, job)
	if err != nil {
		return nil, err
	}
	const alone, together = 0, 1
	if err := e.deleteEach(ctx, s, inHalf(job, alone)); err != nil {
		return nil, err
	}
	if err := e.chooseLeaders(ctx, s, inHalf(job, together)); err != nil {
		return nil, err
	}
	return s.Masks, nil
}

// inHalf returns the job with its progress in the first or the second half of the whole.
func inHalf(job device.Job, half int) device.Job {
	const steps = 1000
	whole := job
	job.Progress = func(done, total int) { whole.Report(half*steps+done*steps/max(total, 1), 2*steps) }
	return job
}

// falls gathers, from all workers, each target's fall under each single deletion.
type falls struct {
	sync.Mutex
	*games
	score Score
	keep  int // how many of the heaviest a mask needs, or 0 for all

	// These have an entry for each node of the graph.
	mask          []*Mask
	before, noise []float32
}

// deleteEach gives every mask its links, each weighed alone, in no order.
func (e Deletion) deleteEach(ctx context.Context, s *games, job device.Job) error {
	n, b := s.graph.NumNodes(), engine.Of(s.model)
	f := &falls{games: s, score: e.Score, mask: make([]*Mask, n), before: make([]float32, n), noise: make([]float32, n)}
	f.keep = e.kept()
	for i, v := range s.targets {
		s.Nodes[i] = Mask{Node: v, Class: s.classes[v], ByLink: true}
		f.mask[v], f.before[v], f.noise[v] = &s.Nodes[i], e.Score.on(s.clean.Row(v), s.classes[v]), e.Score.noise(s.clean.Row(v), s.classes[v])
	}
	links := coalition.NearAny(b, s.targets, e.Reach)
	tasks := slices.Collect(slices.Chunk(links, max(len(links)/(4*job.On().Workers()), 1)))
	if len(links) > 1<<15 || b.Hops > 2 { // so that progress shows, and a cancellation is quick
		tasks = slices.Collect(slices.Chunk(links, max(len(links)/(64*job.On().Workers()), 16)))
	}
	newTrials := func() *trial.Trials { return trial.New(job.On(), b, s.targets) }
	return withWorkers(ctx, job, len(tasks), newTrials, func(trials *trial.Trials, i int) error {
		var outputs []trial.Output
		var deleted []graphs.Link // for each output
		for k, l := range tasks[i] {
			for outputs = trials.TryNear(e.Reach, tasks[i][k:k+1], outputs); len(deleted) < len(outputs); {
				deleted = append(deleted, l)
			}
			if !trials.Full() && k < len(tasks[i])-1 {
				continue
			}
			logits, err := trials.Run()
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			if err := f.add(outputs, deleted, logits); err != nil {
				return err
			}
			outputs, deleted = outputs[:0], deleted[:0]
		}
		return nil
	})
}

func (f *falls) add(outputs []trial.Output, deleted []graphs.Link, logits []float32) error {
	classes, weights := f.clean.Classes, make([]float32, len(outputs))
	for i, o := range outputs {
		weights[i] = f.before[o.Node] - f.score.on(logits[int(o.Row)*classes:][:classes], f.classes[o.Node])
		if !isFinite(weights[i]) {
			return f.notFinite(int(o.Node))
		}
	}
	f.Lock()
	defer f.Unlock()
	for i, o := range outputs {
		if max(weights[i], -weights[i]) <= f.noise[o.Node] {
			continue
		}
		mask := f.mask[o.Node]
		if mask.Edges = append(mask.Edges, linkEdge(deleted[i], weights[i])); len(mask.Edges) == 4*f.keep {
			mask.Edges = append(mask.Edges[:0], heaviest(mask.Edges, f.keep)...)
		}
	}
	return nil
}
