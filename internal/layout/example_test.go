package layout_test

import (
	"fmt"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/internal/layout/field"
	"github.com/gnnprobe/gnnprobe/internal/layout/flat"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

// This is the worked example of docs/architecture.md: the flat fields of nodes 0
// and 2 on the path 0-1-2-3, under a model of two hops.
func Example() {
	model, targets := fx.Tiny(gnn.GCN{}, make([]int, 4), 0, 1, 1, 2, 2, 3), []int{0, 2}
	level := flat.Level{Nodes: targets, Ends: []int{1, 2}}
	for l := 1; l >= 0; l-- {
		level, _ = flat.Expand(model.Graph(), level)
		fmt.Println("level", l, level.Nodes[:level.Ends[0]], level.Nodes[level.Ends[0]:])
	}
	fx.Must(0, device.Inspect(func(t *device.Trace) []*graph.Node {
		fields := field.New(t, engine.Of(model), targets, field.PerNode)
		for i, v := range targets {
			fmt.Print("slots of node ", v, ":")
			for slot, e := range fields.Edges(i) {
				fmt.Printf(" %d=%d>%d", slot, e.Source, e.Target)
			}
			fmt.Println()
		}
		return nil
	}))
	// Output:
	// level 1 [0 1] [2 1 3]
	// level 0 [0 1 2] [2 1 3 0]
	// slots of node 0: 0=1>0 1=0>1 2=2>1
	// slots of node 2: 3=1>2 4=3>2 5=0>1 6=2>1 7=2>3
}
