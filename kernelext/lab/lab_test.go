package lab_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gomlx/gomlx/core/graph"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/kernelext/store"
	"github.com/gnnprobe/gnnprobe/kernelext/tidy"
	"github.com/gnnprobe/gnnprobe/pkg/attack"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/embedding"
	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
	"github.com/gnnprobe/gnnprobe/pkg/netxplain"
	"github.com/gnnprobe/gnnprobe/pkg/routenet"
)

func ExampleSweep() {
	model := lab.Train(lab.New(lab.Config{}).Dataset("demo"), gnn.GCN{})
	var runs lab.Sweep
	for _, gamma := range []float64{1, 2} {
		for seed := range 3 {
			runs.Add(lab.Attack(model, attack.DICE{Budget: 0.1, Gamma: gamma}).Seed(seed), "gamma", gamma)
		}
	}
	fmt.Println(runs.Table().Pivot(tidy.By{"gamma"}, nil, "insertions", "deletions"))
	// Output:
	// gamma  insertions  deletions
	// 1.0    195         195
	// 2.0    260         130
}

// knobs is an experiment. Each run makes a new lab, as each cell does.
type knobs struct {
	graph   *graphs.Graph
	backend string
	model   gnn.Architecture
	epochs  int
	seed    int
	initStd *float64
	topK    int
	method  attack.Method
}

func defaults() knobs {
	g, _ := fx.Small()
	return knobs{graph: g, backend: device.Go, model: gnn.GCN{}, epochs: 5, topK: 2, method: attack.Rewire{Budget: 0.1}}
}

// run returns the result, and the first letter of each stored step that it computed.
func (k knobs) run(s *store.Store) (r *attack.Result, computed string) {
	l := lab.New(lab.Config{Backend: k.backend, Store: s, Progress: func(label string) (func(int, int), func()) {
		if verb, _, _ := strings.Cut(label, " "); slices.Contains([]string{"Training", "Explaining", "Attacking"}, verb) {
			computed += verb[:1]
		}
		return func(int, int) {}, func() {}
	}})
	model := lab.Train(l.Graph(k.graph), k.model).With(gnn.Training{Epochs: k.epochs}).Seed(k.seed)
	r = lab.Attack(model, k.method, lab.Explain(model, explain.GNNExplainer{Epochs: 5, InitStd: k.initStd}).Top(k.topK)).Get()
	r.AdaptedMCR, r.CleanScores.AUC, r.Scores.AUC = 0, 0, 0 // NaN equals nothing
	return r, computed
}

func scaled(by float64) gnn.Architecture {
	return gnn.Stack{Layer: func(p gnn.Params, g gnn.Layout, x gnn.Nodes, width int) gnn.Nodes {
		return gnn.GCNConv(p, g, x, width).Map(func(h *graph.Node) *graph.Node { return graph.MulScalar(h, by) })
	}}
}

type ownAttack struct{}

func (ownAttack) Plan(context.Context, attack.Scene, device.Job) (attack.Plan, error) {
	return attack.Plan{}, nil
}

func TestAChangedKnobRerunsOnlyWhatDependsOnIt(t *testing.T) {
	s := &store.Store{Dir: t.TempDir()}
	for _, step := range []struct {
		name, want string
		change     func(*knobs)
	}{
		{"an empty store", "TEA", func(*knobs) {}},
		{"nothing", "", func(*knobs) {}},
		{"a default written out", "", func(k *knobs) { k.model = gnn.GCN{Hidden: 16} }},
		{"gamma", "A", func(k *knobs) { k.method = attack.Rewire{Budget: 0.1, Gamma: 3} }},
		{"the method", "A", func(k *knobs) { k.method = attack.DICE{Budget: 0.1} }},
		{"k", "A", func(k *knobs) { k.topK = 3 }},
		{"a pointer to zero", "EA", func(k *knobs) { k.initStd = new(0.0) }},
		{"another pointer to zero", "", func(k *knobs) { k.initStd = new(0.0) }},
		{"the width", "TEA", func(k *knobs) { k.model = gnn.GCN{Hidden: 8} }},
		{"the training", "TEA", func(k *knobs) { k.epochs = 6 }},
		{"the seed", "TEA", func(k *knobs) { k.seed = 1 }},
		{"the backend", "TEA", func(k *knobs) { k.backend = device.GoFlat }},
		{"the data", "TEA", func(k *knobs) { k.graph = fx.Must(k.graph.Apply(k.graph.Toggle([]graphs.Link{{U: 1, V: 2}}))) }},
		{"a layer of one's own", "TEA", func(k *knobs) { k.model = scaled(2) }},
		{"that layer again", "", func(k *knobs) { k.model = scaled(2) }},
		{"an edit to that layer", "TEA", func(k *knobs) { k.model = scaled(3) }},
		{"an attack of one's own", "A", func(k *knobs) { k.method = ownAttack{} }},
		{"that attack again, whose code is unseen", "A", func(k *knobs) { k.method = ownAttack{} }},
	} {
		k := defaults()
		step.change(&k)
		got, computed := k.run(s)
		if fresh, _ := k.run(nil); computed != step.want || !reflect.DeepEqual(got.Flips, fresh.Flips) || got.MCR != fresh.MCR {
			t.Errorf("%s: computed %q, want %q; got %+v, want %+v", step.name, computed, step.want, got, fresh)
		}
	}
}

func TestLabsAtOnceComputeEachStepOnce(t *testing.T) {
	s := &store.Store{Dir: t.TempDir()}
	var (
		labs     sync.WaitGroup
		computed [4]string
	)
	for i := range computed {
		labs.Go(func() { _, computed[i] = defaults().run(s) })
	}
	if labs.Wait(); strings.Join(computed[:], "") != "TEA" {
		t.Errorf("computed %q", computed)
	}
}

func TestDamagedEntriesAreComputedAgain(t *testing.T) {
	s := &store.Store{Dir: t.TempDir()}
	want, _ := defaults().run(s)
	for _, file := range fx.Must(filepath.Glob(filepath.Join(s.Dir, "*"))) {
		fx.Must(0, os.Truncate(file, 150))
	}
	if got, computed := defaults().run(s); computed != "TEA" || !reflect.DeepEqual(got, want) {
		t.Errorf("computed %q, and got %+v", computed, got)
	}
}

func TestAnInterruptKeepsTheFinishedSteps(t *testing.T) {
	s, k := &store.Store{Dir: t.TempDir()}, defaults()
	ctx, interrupt := context.WithCancel(t.Context())
	l := lab.New(lab.Config{Backend: k.backend, Store: s, Progress: func(label string) (func(int, int), func()) {
		if strings.HasPrefix(label, "Explaining") {
			interrupt()
		}
		return func(int, int) {}, func() {}
	}})
	_, err := lab.Explain(lab.Train(l.Graph(k.graph), k.model).With(gnn.Training{Epochs: k.epochs}), explain.GNNExplainer{Epochs: 5}).Load(ctx)
	fx.Fails(t, err, "canceled")
	if _, computed := k.run(s); computed != "EA" {
		t.Errorf("computed %q", computed)
	}
}

func TestAWeightFileIsKeyedByItsContent(t *testing.T) {
	s, path, g := &store.Store{Dir: t.TempDir()}, filepath.Join(t.TempDir(), "w.safetensors"), defaults().graph
	for seed := range 2 {
		data := lab.New(lab.Config{Store: s}).Graph(g)
		trained := lab.Train(data, gnn.SAGE{}).Seed(seed)
		trained.Save(path)
		fx.Near(t, "logits", lab.Weights(data, path, gnn.Known{}).Prediction().Logits, trained.Prediction().Logits, 1e-6)
	}
}

func TestStepsAfterAnAttack(t *testing.T) {
	l := lab.New(lab.Config{Store: &store.Store{Dir: t.TempDir()}})
	model := lab.Train(l.Graph(defaults().graph), gnn.GCN{}).Seed(3)
	attacked := lab.Attack(model, attack.DICE{Budget: 0.5})
	fx.Near(t, "the MCR", []float64{attacked.Model().MCR()}, []float64{attacked.Get().MCR}, 0)
	if before, after := lab.Embed(model, embedding.TSNE{Steps: 9}).Get(), lab.Embed(attacked.Model(), embedding.TSNE{Steps: 9}).Get(); after.Overlap <= before.Overlap {
		t.Errorf("the overlap went from %v to %v", before.Overlap, after.Overlap)
	}
	if want := (lab.Use{Data: "small", Checksum: defaults().graph.Checksum(), Backend: device.Describe(device.Resolve("")), Seed: 3, Seeded: true}); !slices.Contains(fx.Must(l.Used()), want) {
		t.Errorf("the journal lacks %v", want)
	}
}

func TestFailuresAreLoudAndLazy(t *testing.T) {
	missing := lab.Train(lab.New(lab.Config{}).Dataset("corra"), gnn.GCN{})
	fx.Fails(t, fx.Panic(func() { missing.MCR() }), "corra")
	fx.Fails(t, fx.Panic(func() { lab.Train(lab.New(lab.Config{Backend: "tpu"}).Dataset("demo"), gnn.GCN{}).MCR() }), "tpu")
}

func TestLabellingAndTrainingResume(t *testing.T) {
	s, samples := &store.Store{Dir: t.TempDir()}, fx.Answers[fx.Networks]("routenet").Samples
	samples = slices.Concat(slices.Repeat(samples, 4), slices.Repeat(samples[:1], 8), samples[1:])
	label := func(samples []*routenet.Sample) (entries int) {
		masks := fx.Must(lab.New(lab.Config{Backend: device.Go, Store: s}).Label(t.Context(), netxplain.Iterative{Steps: 2}, routenet.Shipped(), samples))
		fx.Must(0, routenet.CheckMasks(samples, masks))
		return len(fx.Must(s.List()))
	}
	if first, more := label(samples[:16]), label(samples); first != 2 || more != 3 {
		t.Errorf("the store grew to %d and %d entries", first, more)
	}

	simulated := []*routenet.Sample{fx.Must(routenet.Simulator{}.Run(t.Context(), samples[1], 0))}
	train := func(stopAfter int) (steps int, _ error) {
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		l := lab.New(lab.Config{Store: s, Progress: func(string) (func(int, int), func()) {
			return func(int, int) {
				if steps++; steps == stopAfter {
					interrupt()
				}
			}, func() {}
		}})
		_, err := l.TrainRouteNet(ctx, routenet.Schedule{Steps: 210}, simulated, 0)
		return steps, err
	}
	_, err := train(203)
	if fx.Fails(t, err, "canceled"); fx.Must(train(0)) != 10 || fx.Must(train(0)) != 0 {
		t.Error("the training did not go on from its checkpoint, or was not stored")
	}
}

func TestAnInterruptedSearchIsNotStored(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	disk := &store.Store{Dir: t.TempDir()}
	l := lab.New(lab.Config{Store: disk, Progress: func(label string) (func(int, int), func()) {
		return func(done, _ int) {
			if strings.HasPrefix(label, "Attacking") && done > 100 {
				cancel()
			}
		}, func() {}
	}})
	o := lab.Attack(lab.Train(l.Graph(defaults().graph), gnn.GCN{}), attack.Search{Budget: 0.03})
	if r := fx.Must(o.Load(ctx)); !r.Interrupted || r.MCR != o.Model().MCR() {
		t.Errorf("got %+v", r)
	}
	for _, entry := range fx.Must(disk.List()) {
		if !strings.HasPrefix(entry.Label, "Training") && !strings.HasPrefix(entry.Label, "Describing") {
			t.Errorf("%q was stored", entry.Label)
		}
	}
}
