package lab

import (
	"context"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/gnnprobe/gnnprobe/datasets"
	"github.com/gnnprobe/gnnprobe/kernelext/internal/cell"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Data is a graph.
type Data struct {
	graph *step[*graphs.Graph]
	// unedited is the graph before any attack, and about describes that one. The
	// description is stored, so that a later step's key needs no loading.
	unedited *step[*graphs.Graph]
	about    *step[about]
}

type about struct {
	Name, Checksum string
	Summary        graphs.Summary
	Shape          gnn.Shape
}

// Dataset is Lab.Dataset in the default lab.
func Dataset(name string) Data { return Default().Dataset(name) }

// Graph is Lab.Graph in the default lab.
func Graph(g *graphs.Graph) Data { return Default().Graph(g) }

// File is Lab.File in the default lab.
func File(f datasets.File) Data { return Default().File(f) }

// Dataset is one of datasets.Names. Its files are pinned by checksums in the
// code, so the name and the code identify it.
func (l *Lab) Dataset(name string) Data {
	return newData(&step[*graphs.Graph]{
		lab: l, label: name,
		key: sync.OnceValues(func() (key, error) {
			name, err := datasets.Canonical(name)
			if err != nil {
				return key{}, err
			}
			return keyOf("datasets", name)()
		}),
		prepare: func(ctx context.Context) (work[*graphs.Graph], error) {
			report, finish := l.progress(ctx, "Downloading "+name)
			defer finish()
			g, err := datasets.Loader{Progress: func(_ string, done, total int) { report(done, total) }}.Load(ctx, name)
			return ready(g), err
		},
	})
}

// Graph is a graph of your own, identified by its content.
func (l *Lab) Graph(g *graphs.Graph) Data {
	return newData(&step[*graphs.Graph]{
		lab: l, label: g.Name(),
		key: sync.OnceValues(func() (key, error) {
			// The cleaning decides whether another program's weights may run on the graph.
			// A model may read the list of links in another way.
			return keyOf("pkg/graphs", []string{g.Name(), g.Checksum(), g.ListChecksum(), g.Cleaning().String()})()
		}),
		prepare: func(context.Context) (work[*graphs.Graph], error) { return ready(g), nil },
	})
}

// File is a graph in files of your own, identified by their content.
func (l *Lab) File(f datasets.File) Data {
	snapshot := sync.OnceValues(f.Snapshot)
	return newData(&step[*graphs.Graph]{
		lab: l, label: filepath.Base(f.Path),
		key: sync.OnceValues(func() (key, error) {
			s, err := snapshot()
			if err != nil {
				return key{}, err
			}
			return keyOf("datasets", s.Checksum())()
		}),
		prepare: func(ctx context.Context) (work[*graphs.Graph], error) {
			s, err := snapshot()
			if err != nil {
				return nil, err
			}
			g, err := s.Graph(ctx)
			return ready(g), err
		},
	})
}

// ReadAs returns the graph under another reading, as in graphs.Graph.ReadAs. A model
// needs none of this: it reads any graph as it read the one that it was trained on.
func (d Data) ReadAs(r graphs.Reading) Data {
	return d.changed(r.WithDefaults(), func(g *graphs.Graph) (*graphs.Graph, error) { return g.ReadAs(r) })
}

func (d Data) changed(how any, change func(*graphs.Graph) (*graphs.Graph, error)) Data {
	s := derived(d.graph, how, change)
	s.label, s.key = d.graph.label, keyOf("pkg/graphs", nil, s.key)
	return newData(s)
}

// LargestComponent returns the graph cut to its largest connected component.
func (d Data) LargestComponent() Data {
	return d.changed("largest component", func(g *graphs.Graph) (*graphs.Graph, error) { return g.LargestComponent(), nil })
}

// Nodes returns the numbers of the nodes with the given ids.
func (d Data) Nodes(ids ...string) (nodes []int) {
	g := d.Get()
	byID := g.NodesByID()
	for _, id := range ids {
		v, found := byID[id]
		if nodes = append(nodes, v); !found {
			cell.Must(fmt.Errorf("lab: %w", g.NoNode(id)))
		}
	}
	return nodes
}

func ready[T any](value T) work[T] {
	return func(context.Context, device.Job) (T, error) { return value, nil }
}

func newData(graph *step[*graphs.Graph]) Data {
	described := derived(graph, "about", func(g *graphs.Graph) (about, error) {
		return about{g.Name(), g.Checksum(), g.Summary(), gnn.ShapeOf(g)}, nil
	})
	described.label, described.stored = "Describing "+graph.label, true
	return Data{graph: graph, unedited: graph, about: described}
}

// Load returns the graph.
func (d Data) Load(ctx context.Context) (*graphs.Graph, error) { return use(ctx, d, d.graph) }

// Get returns the graph.
func (d Data) Get() *graphs.Graph { return get(d.Load) }

// Lab returns the lab that the graph's steps run in.
func (d Data) Lab() *Lab { return d.graph.lab }

// Name returns the graph's name, as tables show it.
func (d Data) Name() string { return d.about.get().Name }

func get[T any](load func(context.Context) (T, error)) T { return Must(load(context.Background())) }
