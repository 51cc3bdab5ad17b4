package layout_test

import (
	"fmt"
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/internal/seeded"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// skipping uses what the built-in layers do not: sums of raw features, two hops
// in one layer, and values from different depths side by side.
type skipping struct{}

func (skipping) Forward(p gnn.Params, g gnn.Layout, x gnn.Nodes, classes int) gnn.Nodes {
	near := g.Mean(x.Map(graph.Square))
	far := g.WithSelfLoops().Sum(near, g.Softmax(g.Source(p.Linear("score", gnn.Glorot, x, 1))))
	return p.Linear("out", gnn.Glorot, x.Concat(near).Concat(far), classes)
}

// withDegree sends its degree inside a row, and needs its features as they are.
func withDegree(p gnn.Params, g gnn.Layout, x gnn.Nodes, width int) gnn.Nodes {
	return p.Linear("lin", gnn.Glorot, g.Sum(x.Concat(g.Degree())).Map(graph.Tanh), width)
}

// counting only sums, with coefficients from every kind of degree.
func counting(p gnn.Params, g gnn.Layout, x gnn.Nodes, width int) gnn.Nodes {
	damped := func(degree gnn.Nodes) gnn.Nodes { return degree.Map(graph.OnePlus).Map(graph.Rsqrt) }
	z, looped := p.Linear("lin", gnn.Glorot, x, width), g.WithSelfLoops()
	weights := g.Weights().Add(g.AddedLoops().Mul(g.Target(g.LoopWeight(2))))
	return looped.Sum(z, weights, g.Source(damped(g.WeightedOutDegree())), g.Target(damped(looped.WeightedDegree()))).
		Add(g.Mean(z, g.Source(damped(g.WithoutSelfLoops().OutDegree()))))
}

// largest takes maxima, of the raw features too.
func largest(p gnn.Params, g gnn.Layout, x gnn.Nodes, width int) gnn.Nodes {
	return p.Linear("lin", gnn.Glorot, g.Max(x), width).Add(p.Linear("looped", gnn.Glorot, g.WithSelfLoops().Max(x), width))
}

// attending has a row of numbers on each edge, made from its ends and its attributes.
func attending(p gnn.Params, g gnn.Layout, x gnn.Nodes, width int) gnn.Nodes {
	z, looped, attributes := p.Linear("lin", gnn.Glorot, x, 4), g.WithSelfLoops(), g.Weights()
	if g.Attributes().Width() > 0 {
		attributes = g.Attributes()
	}
	attributes = attributes.Add(g.AddedLoops().Mul(g.WithoutSelfLoops().Among(attributes, gnn.Mean)))
	times := func(name string, e gnn.Edges, width int) gnn.Edges {
		w := p.Weight(name, gnn.Glorot, e.Width(), width)
		return e.Transform(width, func(rows *graph.Node) *graph.Node { return graph.Tanh(graph.MatMul(rows, w)) })
	}
	messages := times("message", g.Source(z).Add(g.Target(z)).Concat(attributes), 4)
	attention := looped.Softmax(times("score", messages, 2))
	return p.Linear("out", gnn.Glorot, looped.Reduce(messages.Mul(attention), gnn.Sum).Add(g.Reduce(messages, gnn.Mean)), width)
}

// messy returns a graph with weights, attributes, repeats, self-loops, a hub, sparse
// features of both signs, and a last node without edges.
func messy(reading graphs.Reading) *graphs.Graph {
	const nodes, features, links = 16, 20, 45
	random := seeded.Rand(0, "messy")
	d := graphs.Data{Nodes: nodes, Reading: reading, Classes: []string{"a", "b", "c"}}
	d.Links = []graphs.Link{{U: 1, V: 2}, {U: 1, V: 2}, {U: 1, V: 2}, {U: 2, V: 1}, {U: 3, V: 3}, {U: 3, V: 3}, {U: 4, V: 4}}
	for i := len(d.Links); i < links; i++ {
		d.Links = append(d.Links, graphs.Link{U: random.IntN(nodes - 1), V: random.IntN(nodes-1) * min(i%4, 1)})
	}
	for range links {
		d.Weights = append(d.Weights, 0.2+random.Float32())
	}
	d.Attributes = [][]float32{seeded.Uniform(random, links, 1), seeded.Uniform(random, links, 1)}
	rows := make([][]float32, nodes)
	for v := range rows {
		rows[v] = make([]float32, features)
		for range 2 {
			rows[v][random.IntN(4)*random.IntN(4)] = 2*random.Float32() - 0.7
		}
	}
	d.Features = fx.Must(graphs.DenseFeatures(rows))
	return fx.Must(graphs.New(d))
}

// everyModel has PyG's models on a plain graph, and layers that use the rest of
// gnn.Layout on messy ones.
func everyModel() map[string]*gnn.Binding {
	models := map[string]*gnn.Binding{}
	for _, name := range fx.AllModels {
		models[name] = fx.Model(name)
	}
	add := func(a gnn.Architecture, g *graphs.Graph) {
		models[fmt.Sprint(gnn.Name(a), ", ", g.Reading())] = fx.Must(fx.Must(gnn.Untrained(a, g, gnn.Raw, 1)).On(g))
	}
	stack := func(name string, layer gnn.Layer, depth int) gnn.Stack {
		return gnn.Stack{Name: name, Layer: layer, Depth: depth, Hidden: 4, Activation: gnn.Tanh}
	}
	cleaned := messy(graphs.Reading{})
	add(skipping{}, cleaned)
	add(stack("with degree", withDegree, 2), cleaned)
	directed := messy(graphs.Reading{Directed: true, Weighted: true, Attributed: true})
	simple := fx.Must(graphs.New(graphs.Data{
		Nodes: directed.NumNodes(), Features: directed.Features(), Classes: directed.Classes(),
		Links: slices.Collect(directed.Links()), Reading: graphs.Reading{Directed: true},
	}))
	for _, g := range []*graphs.Graph{directed, simple, messy(graphs.Reading{Uncleaned: true})} {
		add(stack("counting", counting, 2), g)
		add(stack("largest", largest, 2), g)
		add(stack("attending", attending, 2), g)
	}
	add(stack("counting thrice", counting, 3), directed)
	add(stack("attending thrice", attending, 3), directed)
	add(gnn.SAGE{}, simple)
	return models
}

// allPairs lists every link that g could have.
func allPairs(g *graphs.Graph) (pairs []graphs.Link) {
	for v := range g.NumNodes() {
		for u := range g.NumNodes() {
			if u < v || u > v && g.Directed() {
				pairs = append(pairs, graphs.Link{U: u, V: v})
			}
		}
	}
	return pairs
}

// softEdges lists g's self-loops at a strength of 1, and then the edges of each pair
// at that pair's strength. It also gives each edge's pair, or -1.
func softEdges(g *graphs.Graph, pairs []graphs.Link, ofPairs []float32) (edges []gnn.Edge, strengths []float32, pairOf []int) {
	for _, e := range g.Edges() {
		if e.Source == e.Target {
			edges, strengths, pairOf = append(edges, e), append(strengths, 1), append(pairOf, -1)
		}
	}
	for i, l := range pairs {
		for _, e := range g.EdgesOf(l) {
			edges, strengths, pairOf = append(edges, e), append(strengths, ofPairs[i]), append(pairOf, i)
		}
	}
	return edges, strengths, pairOf
}
