package gnn

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/pyg"
)

// This file has the recorded steps that look at the graph.

func (r replayer) with(loops pyg.Loops) Layout {
	switch loops {
	case pyg.NewLoops:
		return r.g.WithSelfLoops()
	case pyg.NoLoops:
		return r.g.WithoutSelfLoops()
	}
	return r.g
}

func (r replayer) degree(op pyg.Degree) Nodes {
	switch g := r.with(op.Loops); {
	case op.Loops == pyg.BothLoops:
		op.Loops = pyg.OwnLoops
		return r.degree(op).Map(graph.OnePlus)
	case op.Out && op.Weighted:
		return g.WeightedOutDegree()
	case op.Out:
		return g.OutDegree()
	case op.Weighted:
		return g.WeightedDegree()
	default:
		return g.Degree()
	}
}

func (r replayer) normalisation(op pyg.Normalisation) Edges {
	layer := GCNLayer{Weighted: op.Weighted, Improved: op.Improved, NoSelfLoops: !op.AddLoops}
	_, coefficients := layer.adjacency(r.with(op.Loops))
	product := coefficients[0]
	for _, c := range coefficients[1:] {
		product = product.Mul(c)
	}
	return product
}

func (r replayer) gather(op pyg.Gather, x Nodes) stepValue {
	if op.Target {
		return stepValue{edges: r.g.Target(x)}
	}
	return stepValue{edges: r.g.Source(x), sent: &x}
}

func (r replayer) reduce(op pyg.Reduce, messages stepValue) Nodes {
	switch {
	case op.Loops == pyg.BothLoops:
		return r.reduceWithBothLoops(op.How, messages)
	case messages.sent != nil:
		return aggregate(r.with(op.Loops), *messages.sent, Reduction(op.How), messages.coefficients...)
	}
	return r.with(op.Loops).Reduce(messages.edges, Reduction(op.How))
}

// reduceWithBothLoops adds the message on each added self-loop to the sum over the graph's own edges.
func (r replayer) reduceWithBothLoops(how pyg.Reduction, messages stepValue) Nodes {
	if !r.g.pass.Edges.SelfLoops {
		return r.reduce(pyg.Reduce{Loops: pyg.NewLoops, How: how}, messages)
	}
	onLoops := multiplyEdges(messages, r.g.AddedLoops())
	sum := r.reduce(pyg.Reduce{Loops: pyg.OwnLoops, How: "sum"}, messages).
		Add(r.reduce(pyg.Reduce{Loops: pyg.NewLoops, How: "sum"}, onLoops))
	if Reduction(how) == Mean {
		return sum.Mul(r.degree(pyg.Degree{Loops: pyg.BothLoops}).Map(graph.Reciprocal))
	}
	return sum
}

func (r replayer) masked(messages Edges) Edges {
	return edgesOf(r.g.pass, messages.level, messages.width, func(level int) *engine.Lazy {
		return r.g.pass.ListHop(level, messages.width).Masked(messages.at(level))
	})
}

// multiplyEdges keeps track of what is sent, where Layout.Sum can take the factor as a coefficient.
func multiplyEdges(messages stepValue, factor Edges) stepValue {
	product, heads := stepValue{edges: messages.edges.Mul(factor)}, factor.Width()
	otherHeads := func(c Edges) bool { return c.Width() != 1 && c.Width() != heads }
	fits := heads == 1 || heads < messages.edges.Width() && !slices.ContainsFunc(messages.coefficients, otherHeads)
	if messages.sent != nil && fits {
		product.sent, product.coefficients = messages.sent, append(slices.Clone(messages.coefficients), factor)
	}
	return product
}

// layer runs one of PyG's layers.
func (r replayer) layer(l pyg.Layer, in []stepValue, width int) Nodes {
	p, g, x := r.in(l.Scope), r.with(l.Loops), in[0].nodes
	var onEdges Edges // attributes, or weights that the model computed
	if len(in) > 1 {
		onEdges = in[1].edges
	} else if l.Weighted {
		onEdges = g.Weights()
	}
	noLoops, noBias := !l.AddSelfLoops, !l.Bias
	attention := Attention{
		Heads: l.Heads, Average: !l.Concat, NegativeSlope: &l.NegativeSlope, Dropout: l.Dropout,
		NoSelfLoops: noLoops, Residual: l.Residual, NoBias: noBias,
		Attributes: onEdges, Fill: Reduction(l.Fill), FillValue: l.FillValue,
	}
	var apply Layer
	switch l.Kind {
	case "GCNConv":
		if len(in) > 1 {
			return p.biasUnless(noBias, "bias", Zeros, g.Sum(p.Linear("lin", Glorot, x, width), onEdges))
		}
		apply = GCNLayer{
			Weighted: l.Weighted, Improved: l.Improved, NoSelfLoops: noLoops, NoNormalize: !l.Normalize, NoBias: noBias,
		}.Apply
	case "SGConv":
		apply = SGCLayer{Hops: l.K, Weighted: l.Weighted, NoSelfLoops: noLoops, NoBias: noBias}.Apply
	case "APPNP":
		return APPNPLayer{
			Hops: l.K, Alpha: l.Alpha, Dropout: l.Dropout,
			Weighted: l.Weighted, NoSelfLoops: noLoops, NoNormalize: !l.Normalize,
		}.Apply(g, x)
	case "ChebConv":
		apply = ChebLayer{
			Terms: l.K, Normalization: cmp.Or(Laplacian(l.Normalization), PlainLaplacian), LambdaMax: l.LambdaMax,
			Weighted: l.Weighted, NoBias: noBias,
		}.Apply
	case "SAGEConv":
		apply = SAGELayer{
			Aggregation: Reduction(l.How), Normalize: l.Normalize, Project: l.Project, NoRoot: !l.RootWeight, NoBias: noBias,
		}.Apply
	case "GraphConv":
		apply = GraphConvLayer{Aggregation: Reduction(l.How), Weights: onEdges, NoBias: noBias}.Apply
	case "GATConv":
		apply = GATLayer{Attention: attention, Paired: l.Paired}.Apply
	case "GATv2Conv":
		apply = GATv2Layer{Attention: attention, ShareWeights: l.ShareWeights}.Apply
	case "TransformerConv":
		apply = TransformerLayer{
			Heads: l.Heads, Average: !l.Concat, Beta: l.Beta, NoRoot: !l.RootWeight, NoBias: noBias,
			Dropout: l.Dropout, Attributes: onEdges,
		}.Apply
	default:
		panic(fmt.Errorf("%s is an unknown layer", l.Kind))
	}
	return apply(p, g, x, width)
}
