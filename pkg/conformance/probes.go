package conformance

import (
	"github.com/gnnprobe/gnnprobe/internal/seeded"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// The probe graphs' sizes, and their special nodes.
const (
	nodes, features, attributes, classes = 24, 7, 3, 3
	hub, blank, isolated                 = 0, 5, nodes - 1
)

// plainGraph is a path with a hub beside it, so that some fields are small.
func plainGraph(reading graphs.Reading) graphs.Data {
	var links []graphs.Link
	for v := range nodes {
		if v != hub && v != isolated {
			links = append(links, graphs.Link{U: v - 1, V: v})
		}
		if v > hub+1 && v < nodes/2 && v%2 == 0 {
			links = append(links, graphs.Link{U: hub, V: v})
		}
	}
	return probe(links, reading)
}

// awkwardGraph directs the plain graph's links, and adds some reverses, repeats and self-loops.
func awkwardGraph() graphs.Data {
	links := plainGraph(graphs.Reading{}).Links
	for i, l := range links {
		if i%3 == 1 {
			links = append(links, graphs.Link{U: l.V, V: l.U})
		}
		if i%5 == 2 {
			links = append(links, l)
		}
	}
	for _, v := range []int{hub, 2, 2, blank, 14} {
		links = append(links, graphs.Link{U: v, V: v})
	}
	return probe(links, graphs.Reading{Directed: true, Weighted: true, Attributed: true})
}

// probe gives links and nodes their values. The last feature and the last
// attribute are 0 or 1, so that an embedding can look them up.
func probe(links []graphs.Link, reading graphs.Reading) graphs.Data {
	d := graphs.Data{Name: "probe", Nodes: nodes, Links: links, Reading: reading}
	random, rows := seeded.Rand(0, "probe"), make([][]float32, nodes)
	for v := range nodes {
		d.Labels, d.Split.Train = append(d.Labels, v*classes/nodes), append(d.Split.Train, v)
		rows[v] = seeded.Uniform(random, features, 0.5)
		rows[v][d.Labels[v]]++
		rows[v][features-1] = float32(v % 2)
	}
	clear(rows[blank])
	d.Features, _ = graphs.DenseFeatures(rows) // which fails only on ragged or infinite rows

	var kinds []float32
	for i := range links {
		d.Weights, kinds = append(d.Weights, 0.5+random.Float32()), append(kinds, float32(i%2))
	}
	for range attributes - 1 {
		d.Attributes = append(d.Attributes, seeded.Uniform(random, len(links), 1))
	}
	d.Attributes = append(d.Attributes, kinds)
	return d
}
