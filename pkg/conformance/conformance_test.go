package conformance_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/gomlx/gomlx/core/graph"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/pkg/conformance"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

func ExampleCheck() {
	sum := func(p gnn.Params, g gnn.Layout, x gnn.Nodes, width int) gnn.Nodes {
		return p.Linear("lin", gnn.Glorot, g.WithSelfLoops().Sum(x), width)
	}
	fmt.Println(conformance.Check(context.Background(), gnn.Stack{Layer: sum}, device.Job{}).Err())
	// Output: <nil>
}

func TestTheBuiltInLayersConform(t *testing.T) {
	models := fx.LayerModels()
	for _, name := range []string{
		"gcn weighted, improved", "gcn weighted, no loops", "sgc no loops, no bias", "appnp unnormalised",
		"cheb", "cheb random walk", "sage max", "sage normalised, no bias", "graphconv mean", "graphconv max",
		"gine", "gat fill max", "gat slope, no loops, no bias", "gatv2 attributes", "transformer beta, averaged", "encoded",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			conformance.Test(t, fx.Headed{Architecture: models[name]})
		})
	}
}

func TestTheBuiltInArchitecturesConform(t *testing.T) {
	for _, a := range append([]gnn.Architecture{
		gnn.GAT{Depth: 3, Heads: 2, Hidden: 4, Activation: gnn.GELU}, gnn.GCN{Depth: 1}, gnn.SAGE{Activation: gnn.SiLU},
		gnn.GIN{}, gnn.GATv2{Heads: 2, Hidden: 4}, gnn.APPNP{},
		gnn.Convs{Activation: gnn.LeakyReLU, Layers: []gnn.Conv{
			{Name: "a", Kind: "gcn", Width: 6, NoBias: true},
			{Name: "b", Kind: "sage", Width: 5, NoRoot: true},
			{Name: "c", Kind: "gat", Heads: 2, Average: true},
		}},
	}, fx.Architectures...) {
		conformance.Test(t, a)
	}
}

func TestFaultyLayersFailByName(t *testing.T) {
	after := func(f func(*graph.Node) *graph.Node) gnn.Layer {
		return func(p gnn.Params, g gnn.Layout, x gnn.Nodes, width int) gnn.Nodes {
			return gnn.GCNConv(p, g, x, width).Map(f)
		}
	}
	scaledBy := func(f func(*graph.Node) *graph.Node) gnn.Layer {
		return func(p gnn.Params, g gnn.Layout, x gnn.Nodes, width int) gnn.Nodes {
			return p.Linear("lin", gnn.Glorot, g.Sum(x).Mul(g.Degree().Map(f)), width)
		}
	}
	calls := 0.0
	for cause, layer := range map[string]gnn.Layer{
		"ignores the edge mask": func(p gnn.Params, _ gnn.Layout, x gnn.Nodes, width int) gnn.Nodes {
			return p.Linear("lin", gnn.Glorot, x, width)
		},
		"does not depend on the messages": func(p gnn.Params, g gnn.Layout, x gnn.Nodes, width int) gnn.Nodes {
			return p.Linear("lin", gnn.Glorot, x.Add(g.Sum(x).Map(func(h *graph.Node) *graph.Node { return graph.MulScalar(h, 0) })), width)
		},
		"receptive field alone": after(func(h *graph.Node) *graph.Node { return graph.Sub(h, graph.ReduceAndKeep(h, graph.ReduceMean, 0)) }),
		"order of the nodes":    after(func(h *graph.Node) *graph.Node { return graph.Add(h, graph.Iota(h.Graph(), h.Shape(), 0)) }),
		"by finite differences": after(func(h *graph.Node) *graph.Node { return graph.Add(h, graph.StopGradient(h)) }),
		"lowers the loss":       after(graph.StopGradient),
		"two traces differ":     after(func(h *graph.Node) *graph.Node { calls++; return graph.AddScalar(h, calls) }),
		"node without links":    scaledBy(graph.Reciprocal),
		"has lost its links":    scaledBy(graph.Sqrt),
	} {
		fx.Fails(t, conformance.Check(t.Context(), gnn.Stack{Layer: layer}, device.Job{}).Err(), cause)
	}
}

func TestNoSeedFailsASoundLayer(t *testing.T) {
	for seed := range uint64(12) {
		if err := conformance.Check(t.Context(), fx.Architectures[seed%3], device.Job{Seed: seed}).Err(); err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
	}
}
