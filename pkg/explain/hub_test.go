package explain_test

import (
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

func TestAHubIsExplainedOrRefusedWithAnEstimate(t *testing.T) {
	const leaves = 50_000
	var ends []int
	for v := range leaves {
		ends = append(ends, 0, v+1)
	}
	model := fx.Tiny(gnn.GCN{}, make([]int, leaves+1), ends...)
	for _, mask := range fx.Must(explain.GNNExplainer{TopK: 2, Epochs: 5}.Explain(t.Context(), model, []int{0, 1, 2, 3},
		device.Job{})).Nodes {
		if len(mask.Edges) != 2 {
			t.Errorf("node %d has the edges %v", mask.Node, mask.Edges)
		}
	}
	for _, e := range []explain.Explainer{explain.GNNExplainer{}, explain.Random{}, explain.PGExplainer{TopK: 2},
		explain.Learned{TopK: 2}} {
		_, err := e.Explain(t.Context(), model, nil, device.Job{})
		fx.Fails(t, err, "about", "over the memory budget of 2048 MB")
	}
}
