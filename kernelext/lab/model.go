package lab

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"sync"

	"github.com/gnnprobe/gnnprobe/internal/atomicfile"
	"github.com/gnnprobe/gnnprobe/kernelext/internal/cell"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Model is a trained model on a graph. Steps made from it inherit its seed.
type Model struct {
	given   Data // the graph as the user gave it
	data    Data // the same, with the model's reading, classes and features
	moved   bool // the weights were not trained on this graph
	seed    uint64
	name    string
	weights *step[weights]
	known   gnn.Known
	// again returns the model from another seed or training; it is nil for a file.
	again    func(seed uint64, training gnn.Training) *step[weights]
	training gnn.Training
}

type weights struct {
	File    []byte // safetensors
	History gnn.History
}

// Train is a model trained on the data, from seed 0 and as in gnn.Training.
// Editing a layer's code, in a cell or in the library, trains it again.
func Train(data Data, a gnn.Architecture) Model {
	m := Model{given: data, data: data, name: gnn.Name(a), known: gnn.Known{Architecture: a}}
	code := architectureKey(data, a)
	m.again = func(seed uint64, training gnn.Training) *step[weights] {
		l := data.graph.lab
		return &step[weights]{
			lab: l, label: fmt.Sprintf("Training %s on %s", m.name, data.graph.label), seed: seed, stored: true,
			key: keyOf("pkg/gnn", training.WithDefaults(), code, data.graph.key, l.jobKey(seed)),
			prepare: func(ctx context.Context) (work[weights], error) {
				g, err := data.graph.load(ctx)
				return func(ctx context.Context, job device.Job) (weights, error) {
					model, history, err := training.Fit(ctx, a, g, job)
					if err != nil {
						return weights{}, err
					}
					b, err := model.On(g)
					if err != nil {
						return weights{}, err
					}
					var file bytes.Buffer
					err = b.Encode(&file)
					return weights{file.Bytes(), history}, err
				}, err
			},
		}
	}
	return m.Seed(0)
}

// architectureKey stands for what a computes on the data, wherever its code is.
func architectureKey(data Data, a gnn.Architecture) func() (key, error) {
	return sync.OnceValues(func() (key, error) {
		d, err := data.about.load(context.Background())
		if err != nil {
			return key{}, err
		}
		d.Shape.Classes = max(d.Shape.Classes, 1)
		return tracedKey(a, d.Shape)()
	})
}

func tracedKey(a gnn.Architecture, shape gnn.Shape) func() (key, error) {
	traced, err := gnn.Fingerprint(a, shape)
	if err != nil {
		return func() (key, error) { return key{}, err }
	}
	return keyOf("", []string{gnn.Name(a), traced})
}

// Weights is the model in a file from Save, safetensors or torch.save, on the
// data. It is identified by the file's content.
func Weights(data Data, path string, known gnn.Known) Model {
	read := sync.OnceValues(func() ([]byte, error) { return os.ReadFile(path) })
	return Model{name: path, known: known, weights: &step[weights]{
		lab: data.graph.lab, label: path,
		key: sync.OnceValues(func() (key, error) {
			file, err := read()
			if err != nil {
				return key{}, err
			}
			options := []any{sha256.Sum256(file), known.Scaling, known.Activation, known.Layers, known.CleanedGraph}
			if known.Architecture == nil {
				return keyOf("pkg/gnn", options)()
			}
			// A file of ours has its own shape, with any edge attributes. A state dict takes the data's.
			if model, err := gnn.Decode(file, known); err == nil {
				return keyOf("pkg/gnn", options, tracedKey(known.Architecture, model.Shape()))()
			}
			return keyOf("pkg/gnn", options, architectureKey(data, known.Architecture))()
		}),
		prepare: func(context.Context) (work[weights], error) {
			file, err := read()
			return ready(weights{File: file}), err
		},
	}}.On(data)
}

// Seed returns the model trained from another seed. Weights from a file stay
// as they are, and only pass the seed on.
func (m Model) Seed(seed int) Model {
	m.seed = uint64(seed)
	return m.retrained()
}

// With returns the model trained with other settings. It is an error for weights
// from a file, which are not trained.
func (m Model) With(training gnn.Training) Model {
	if m.again == nil {
		refused := *m.weights
		refused.key = func() (key, error) {
			return key{}, fmt.Errorf("lab: With has no effect on %s, whose weights are already trained: use lab.Train", m.name)
		}
		m.weights = &refused
	}
	m.training = training
	return m.retrained()
}

func (m Model) retrained() Model {
	if m.again != nil {
		m.weights = m.again(m.seed, m.training)
	}
	if m.moved {
		return m.On(m.given)
	}
	return m
}

// On returns the same weights on another graph, as in gnn.Model.On.
func (m Model) On(data Data) Model {
	m.given, m.moved = data, true
	m.data = newData(m.reading(data.unedited))
	m.data.graph = m.reading(data.graph)
	return m
}

// reading is a graph as the model sees it.
func (m Model) reading(given *step[*graphs.Graph]) *step[*graphs.Graph] {
	s := derived(m.bindingTo(given), "graph", func(b *gnn.Binding) (*graphs.Graph, error) { return b.Graph(), nil })
	s.label = given.label
	return s
}

// Data returns the graph that the model is on, with the model's reading, classes and features.
func (m Model) Data() Data { return m.data }

// Name returns the architecture's name, or the file's.
func (m Model) Name() string { return m.name }

func (m Model) binding() *step[*gnn.Binding] { return m.bindingTo(m.given.graph) }

func (m Model) bindingTo(graph *step[*graphs.Graph]) *step[*gnn.Binding] {
	return &step[*gnn.Binding]{
		lab: m.weights.lab, label: m.name + " on " + graph.label, seed: m.seed,
		key: keyOf("", "binding", m.weights.key, graph.key),
		prepare: func(ctx context.Context) (work[*gnn.Binding], error) {
			g, err := graph.load(ctx)
			if err != nil {
				return nil, err
			}
			w, err := m.weights.load(ctx)
			return func(context.Context, device.Job) (*gnn.Binding, error) { return gnn.Open(w.File, m.known, g) }, err
		},
	}
}

// modelStep returns a stored step that works on the model.
func modelStep[T any](m Model, verb string, seed uint64, options func() (key, error), run func(context.Context, *gnn.Binding, device.Job) (T, error)) *step[T] {
	b := m.binding()
	return &step[T]{
		lab: b.lab, label: verb + " " + b.label, seed: seed, stored: true,
		key: keyOf("", verb, options, b.key, b.lab.jobKey(seed)),
		prepare: func(ctx context.Context) (work[T], error) {
			model, err := b.load(ctx)
			return func(ctx context.Context, job device.Job) (T, error) { return run(ctx, model, job) }, err
		},
	}
}

// Load returns the model on its graph.
func (m Model) Load(ctx context.Context) (*gnn.Binding, error) { return use(ctx, m.data, m.binding()) }

// Get returns the model on its graph.
func (m Model) Get() *gnn.Binding { return get(m.Load) }

// LoadHistory returns the training's losses. They are empty for a file.
func (m Model) LoadHistory(ctx context.Context) (gnn.History, error) {
	w, err := use(ctx, m.data, m.weights)
	return w.History, err
}

// History returns the training's losses. They are empty for a file.
func (m Model) History() gnn.History { return get(m.LoadHistory) }

// Seconds returns how long the training took.
func (m Model) Seconds() float64 { return m.weights.seconds() }

// Save writes the weights as safetensors.
func (m Model) Save(path string) {
	cell.Must(atomicfile.Check(path, ".safetensors"))
	cell.Must(atomicfile.Write(path, m.Get().Encode))
}
