package gnn

import (
	"fmt"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/ops"
)

// Layer maps each node's row x to a row of the given width.
type Layer func(p Params, g Layout, x Nodes, width int) Nodes

// GCNConv is the layer of Kipf and Welling (2017):
//
//	h[v] = b + sum over u in N(v) and v of W x[u] / sqrt(deg(u) deg(v))
func GCNConv(p Params, g Layout, x Nodes, width int) Nodes {
	g = g.WithSelfLoops()
	norm := g.Degree().Map(graph.Rsqrt)
	z := p.Linear("lin", Glorot, x, width)
	return p.Bias("bias", Zeros, g.Sum(z, g.Source(norm), g.Target(norm)))
}

// SAGEConv is the layer of Hamilton, Ying and Leskovec (2017):
//
//	h[v] = b + Wl mean over u in N(v) of x[u] + Wr x[v]
func SAGEConv(p Params, g Layout, x Nodes, width int) Nodes { return sageConv(p, g, x, width, true) }

func sageConv(p Params, g Layout, x Nodes, width int, root bool) Nodes {
	init := FanIn(x.Width())
	h := p.Linear("lin_l", init, g.Mean(x), width)
	if root {
		h = h.Add(p.Linear("lin_r", init, x, width))
	}
	return p.Bias("lin_l.bias", init, h)
}

// GATConv returns the layer of Veličković et al. (2018). Each head has
// width/heads units, and dropout acts on the attention a:
//
//	a[u,v] = softmax over u of LeakyReLU(src · W x[u] + dst · W x[v])
//	h[v]   = b + sum over u in N(v) and v of a[u,v] W x[u]
func GATConv(heads int, dropout float64) Layer { return gatConv{heads: heads, dropout: dropout}.apply }

// gatConv is GATConv with the options that Conv describes.
type gatConv struct {
	heads           int
	dropout         float64
	average, paired bool
}

func (c gatConv) apply(p Params, g Layout, x Nodes, width int) Nodes {
	if !c.average {
		return p.Bias("bias", Zeros, c.attend(p, g, x, width))
	}
	mean := c.attend(p, g, x, c.heads*width).Transform(width, func(rows *graph.Node) *graph.Node {
		return graph.ReduceMean(graph.Reshape(rows, -1, c.heads, width), 1)
	})
	return p.Bias("bias", Zeros, mean)
}

// attend returns the heads side by side.
func (c gatConv) attend(p Params, g Layout, x Nodes, width int) Nodes {
	if c.heads < 1 || width%c.heads != 0 {
		panic(fmt.Errorf("gnn: %d heads cannot share a width of %d", c.heads, width))
	}
	g = g.WithSelfLoops()
	var sources, targets Nodes
	if c.paired {
		sources, targets = p.Linear("lin_src", Glorot, x, width), p.Linear("lin_dst", Glorot, x, width)
	} else {
		sources = p.Linear("lin", Glorot, x, width)
		targets = sources
	}
	score := func(name string, z Nodes) Nodes {
		att := p.Weight(name, Glorot, 1, c.heads, width/c.heads)
		return z.Transform(c.heads, func(rows *graph.Node) *graph.Node { return graph.Einsum("ni,hi->nh", rows, byHead(att)) })
	}
	scores := g.Source(score("att_src", sources)).Add(g.Target(score("att_dst", targets))).Map(leakyReLU)
	return g.Sum(sources, g.Softmax(scores).Dropout(c.dropout))
}

// byHead spreads att [1, heads, units] to [heads, heads x units], with each
// head's numbers in its own columns.
func byHead(att *graph.Node) *graph.Node {
	heads := ops.Dim(att, 1)
	own := graph.InsertAxes(ops.Indicator(graph.Diagonal(att.Graph(), heads)), -1)
	return graph.Reshape(graph.Mul(own, att), heads, -1)
}
