package show_test

import (
	"context"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/kernelext/show"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// twoEdges explains node 0 by two edges, and the lone node 3 by none.
type twoEdges struct{}

func (twoEdges) Explain(context.Context, *gnn.Binding, []int, device.Job) (*explain.Masks, error) {
	edges := []explain.Edge{{Source: 1, Weight: 0.9}, {Source: 2, Target: 1, Weight: 0.25}}
	return &explain.Masks{Nodes: []explain.Mask{{Edges: edges}, {Node: 3}}}, nil
}

func ExampleNeighbourhood() {
	g := fx.Must(graphs.New(graphs.Data{
		Nodes: 4, IDs: []string{"Ann", "Bo", "李雷", "Di"}, Links: []graphs.Link{{U: 0, V: 1}, {U: 1, V: 2}},
		Labels: []int{0, 1, graphs.Unlabelled, 0}, Classes: []string{"red", "blue"}, Split: graphs.Split{Train: []int{0, 1}},
	}))
	model := lab.Train(lab.New(lab.Config{}).Graph(g), gnn.GCN{})
	show.Neighbourhood(lab.Explain(model, twoEdges{}))
	// Output:
	// [figure]
	// In the figure: #1 李雷.
	// The heaviest edges of each explanation, 5 at most. Weights run from 0 to 1.
	// explained node  source  target  source's true class  weight
	// Ann             Bo      Ann     blue                 0.90
	// Ann             李雷      Bo      no label             0.25
}
