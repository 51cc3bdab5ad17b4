package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/core/tensors/numpy"

	"github.com/gnnprobe/gnnprobe/datasets"
	"github.com/gnnprobe/gnnprobe/internal/atomicfile"
	"github.com/gnnprobe/gnnprobe/internal/seeded"
	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
	"github.com/gnnprobe/gnnprobe/pkg/routenet"
)

// request is a case with its files, as either side gets it.
type request struct {
	Task, Data, Model string
	Backend           string // ours
	Peer, Device      string // theirs
	// Input is the graph as arrays, or what a task reads in their place.
	Input, Weights, Output string
	// Export is the folder of a model from PyG, which takes the place of Weights.
	Export string
}

// prepare writes the files that a case needs, unless an earlier one has.
func (b *bench) prepare(c benchCase) request {
	r := request{Task: c.task, Data: c.data, Model: c.model, Device: *peerDevice, Output: filepath.Join(b.dir, "output")}
	switch {
	case c.data == "nsfnet":
		r.Input = b.file("samples.json", func(w io.Writer) error { return json.NewEncoder(w).Encode(samples()) })
	case c.task == "load" && c.data == "million":
		r.Input = b.file("links.csv", func(w io.Writer) error { return writeLinks(w, load(c.data)) })
	case strings.HasPrefix(c.task, "exported"):
		r.Input = b.file(c.data+".npz", func(w io.Writer) error { return writeArrays(w, load(c.data)) })
		r.Export = filepath.Join(b.dir, c.data+"-"+c.model)
		_, _, err := process(interpreter(), "bench/exported.py", r.String())
		lab.Must(0, err)
	case c.model != "":
		base, _ := parts(c.data)
		r.Weights = b.file(base+"-"+c.model+".safetensors", func(w io.Writer) error {
			return train(load(base), c.model, device.Job{}).Encode(w)
		})
		if len(c.peers) > 0 {
			r.Input = b.file(c.data+".npz", func(w io.Writer) error { return writeArrays(w, load(c.data)) })
		}
	}
	return r
}

func (b *bench) file(name string, write func(io.Writer) error) string {
	path := filepath.Join(b.dir, name)
	if _, err := os.Stat(path); err != nil {
		lab.Must(0, atomicfile.Write(path, write))
	}
	return path
}

func train(g *graphs.Graph, kind string, job device.Job) *gnn.Model {
	model, _, err := gnn.Training{}.Published().Fit(context.Background(), lab.Must(gnn.Options{Kind: kind}.Architecture()), g, job)
	return lab.Must(model, err)
}

func samples() []*routenet.Sample {
	return lab.Must(routenet.Scenarios{Topology: lab.Must(routenet.Named("nsfnet"))}.Draws(0, 16))
}

// parts returns the graph that a name such as pubmed-x10 is made of, and how many times.
func parts(name string) (base string, copies int) {
	if name == "million" {
		return "citations", 500
	}
	if base, count, found := strings.Cut(name, "-x"); found {
		return base, lab.Must(strconv.Atoi(count))
	}
	return name, 1
}

func load(name string) *graphs.Graph {
	switch base, copies := parts(name); {
	case copies > 1:
		return lift(load(base), copies)
	case name == "citations":
		return lab.Must(datasets.Citations{Cites: 6}.Generate(0))
	case name == "texas" || name == "chameleon":
		find := func(pattern string) string {
			pattern = filepath.Join(os.Getenv(datasets.Env), "other", name, pattern)
			return append(lab.Must(filepath.Glob(pattern)), pattern)[0]
		}
		return lab.Must(datasets.File{Path: find("*_edges.txt"), NodeTable: find("*_label.txt*"), SplitFile: find("*.npz")}.Load(context.Background()))
	}
	return lab.Must(datasets.Load(context.Background(), name))
}

// lift returns copies of g whose links each join the copies at random. Every
// node keeps its degree, so the fields grow exactly with the copies.
func lift(g *graphs.Graph, copies int) *graphs.Graph {
	n, random := g.NumNodes(), seeded.Rand(0, "lift")
	d := graphs.Data{Nodes: copies * n}
	var originals []int
	for i := range copies {
		originals, d.Labels = append(originals, g.Nodes()...), append(d.Labels, g.Labels()...)
		add := func(to *[]int, nodes []int) {
			for _, v := range nodes {
				*to = append(*to, i*n+v)
			}
		}
		add(&d.Split.Train, g.Split().Train)
		add(&d.Split.Val, g.Split().Val)
		add(&d.Split.Test, g.Split().Test)
	}
	d.Features = g.Features().Select(originals)
	for l := range g.Links() {
		for i, j := range random.Perm(copies) {
			d.Links = append(d.Links, graphs.Link{U: i*n + l.U, V: j*n + l.V})
		}
	}
	return lab.Must(graphs.New(d))
}

func writeLinks(w io.Writer, g *graphs.Graph) error {
	text := []byte("source,target\n")
	for l := range g.Links() {
		text = fmt.Appendf(text, "%d,%d\n", l.U, l.V)
	}
	_, err := w.Write(text)
	return err
}

// writeArrays writes what load_arrays in models.py reads.
func writeArrays(w io.Writer, g *graphs.Graph) error {
	var links []int
	for l := range g.Links() {
		links = append(links, l.U, l.V)
	}
	x := g.Features().Normalized()
	arrays := map[string]*tensors.Tensor{"x": tensors.FromFlatDataAndDimensions(x.Dense(), x.Rows(), x.Width())}
	for name, list := range map[string][]int{"links": links, "y": g.Labels(), "train": g.Split().Train, "val": g.Split().Val, "test": g.Split().Test} {
		arrays[name] = tensors.FromFlatDataAndDimensions(list, len(list))
	}
	return numpy.ToNpzWriter(arrays, w)
}
