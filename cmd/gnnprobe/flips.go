package main

import (
	"io"

	"github.com/gnnprobe/gnnprobe/datasets"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

func applyFile(g *graphs.Graph, path string) (*graphs.Graph, error) {
	return readFile(path, func(r io.Reader) (*graphs.Graph, error) { return datasets.ReadEdited(r, g) })
}
