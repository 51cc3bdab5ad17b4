package explain

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/layout/coalition"
	"github.com/gnnprobe/gnnprobe/internal/layout/field"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

// games is what the methods that really delete links start from.
type games struct {
	*collection
	model   *gnn.Binding
	clean   *gnn.Prediction
	classes []int // to explain, for every node
}

func startGames(method string, model *gnn.Binding, targets []int, topK int, labels gnn.Labels, memory int, job device.Job) (*games, error) {
	result, err := collect(method, model, targets, topK, memory, job)
	if err != nil {
		return nil, err
	}
	if err := checkLabels(labels, model, result.targets); err != nil {
		return nil, err
	}
	s := &games{collection: result, model: model}
	if s.clean, err = model.Predict(job); err != nil {
		return nil, err
	}
	if s.classes = s.clean.Labels(); cmp.Or(labels, gnn.PredictedLabels) != gnn.PredictedLabels {
		s.classes, err = model.Labels(labels, job)
	}
	return s, err
}

// eachTarget explains the targets one at a time on every worker.
func (s *games) eachTarget(ctx context.Context, job device.Job, explain func(*coalition.Runner, *Mask) error) (*Masks, error) {
	err := withRunners(ctx, s.model, job, len(s.targets), func(r *coalition.Runner, i int) error {
		mask := &s.Nodes[i]
		*mask = Mask{Node: s.targets[i], Class: s.classes[s.targets[i]], ByLink: true}
		return explain(r, mask)
	})
	if err != nil {
		return nil, err
	}
	return s.Masks, nil
}

func isFinite(x float32) bool { return math.Abs(float64(x)) <= math.MaxFloat32 }

func withRunners(ctx context.Context, model *gnn.Binding, job device.Job, n int, task func(*coalition.Runner, int) error) error {
	return withWorkers(ctx, job, n, func() *coalition.Runner { return coalition.NewRunner(job.On(), engine.Of(model)) }, task)
}

// withWorkers is job.Each, where each worker has a tool of its own that is dear to make.
func withWorkers[T interface{ Close() }](ctx context.Context, job device.Job, n int, newTool func() T, task func(T, int) error) error {
	idle := make(chan T, job.On().Workers())
	defer func() {
		for close(idle); len(idle) > 0; {
			(<-idle).Close()
		}
	}()
	return job.Each(ctx, n, func(i int) error {
		var tool T
		select {
		case tool = <-idle:
		default:
			tool = newTool()
		}
		defer func() { idle <- tool }()
		return task(tool, i)
	})
}

// playAll plays the same coalitions in a game for each node, and gives each node's logits
// [coalitions, classes] to read. Both functions are called from several workers at once.
func playAll(
	ctx context.Context, model *gnn.Binding, nodes []int, coalitions []coalition.Coalition, memory int, job device.Job,
	game func(r *coalition.Runner, v int) coalition.Game, read func(v int, logits []float32) error,
) error {
	b, d := engine.Of(model), job.On()
	sizer := coalition.NewRunner(d, b)
	defer sizer.Close()
	chunks, err := field.ChunksBy(d, b, nodes, memory, func(v int) int { return sizer.Bytes(v, len(coalitions)) })
	if err != nil {
		return err
	}
	return withRunners(ctx, model, job, len(chunks), func(r *coalition.Runner, c int) error {
		games := make([]coalition.Game, len(chunks[c]))
		for i, v := range chunks[c] {
			games[i] = game(r, v)
		}
		logits, err := r.Play(games, coalitions)
		for i := 0; i < len(games) && err == nil; i++ {
			each := len(logits) / len(games)
			err = read(games[i].Target, logits[i*each:][:each])
		}
		return err
	})
}

func checkSearch(method string, most int, effort float64) error {
	const mostEffort = 10_000
	if most < 0 || !(effort > 0 && effort <= mostEffort) {
		return fmt.Errorf("explain: %s needs a limit of 0 links or more, and an effort above 0 and at most %d, not %d and %v",
			method, mostEffort, most, effort)
	}
	return nil
}
