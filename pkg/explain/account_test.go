package explain_test

import (
	"math"
	"math/bits"
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

func TestAnAccountsAnswersAreThoseOnTheEditedGraph(t *testing.T) {
	for name, e := range smallEdits() {
		other := gnn.Class(e.Graph().ClassName(1))
		for _, explainer := range []explain.Explainer{explain.Deletion{}, explain.Deletion{Labels: other}, explain.Random{}} {
			masks := fx.Must(explainer.Explain(t.Context(), e.Binding, e.nodes(), device.Job{}))
			for i, a := range fx.Must(explain.Accounts(t.Context(), e.Binding, masks, device.Job{})) {
				check := func(what string, got explain.Answer, deleted uint) {
					class, confidence := e.class(a.Node, deleted), e.probability(a.Node, a.Class, deleted)
					if got.Predicted != class || math.Abs(float64(got.Confidence)-confidence) > 1e-4 {
						t.Errorf("%s, %v, node %d, %s: got %v, want class %d and %v", name, explainer, a.Node, what, got, class, confidence)
					}
				}
				check("with every link", a.Answer, 0)
				var leaders uint
				for place, r := range a.For {
					if check("without a link for", r.Without, e.subset(r.Edge)); place < a.Deleted {
						leaders |= e.subset(r.Edge)
					}
				}
				for _, r := range a.Against {
					check("without a link against", r.Without, e.subset(r.Edge))
				}
				check("without the leaders", a.Without, leaders)
				mask := masks.Nodes[i].OfLinks(e.Graph())
				if a.Node != mask.Node || a.Class != mask.Class || bits.OnesCount(leaders) != min(len(mask.For()), 3) ||
					len(a.For) != min(len(mask.For()), explain.AccountLinks) || len(a.Against) != min(len(mask.Against()), explain.AccountLinks) {
					t.Errorf("%s, %v: the account %+v is not that of the mask %+v", name, explainer, a, mask)
				}
			}
		}
	}
}

func TestTheControlDeletesAsManyLinks(t *testing.T) {
	// The field of the pair 3 - 4 is one link, and that of the path's middle is two. So every draw deletes them all.
	model := fx.Tiny(gnn.GCN{}, []int{0, 1, 0, 1, 0}, 0, 1, 1, 2, 3, 4)
	masks := fx.Must(explain.Random{}.Explain(t.Context(), model, []int{1, 3}, device.Job{}))
	for i, a := range fx.Must(explain.Accounts(t.Context(), model, masks, device.Job{})) {
		changes := 0
		if a.Without.Predicted != a.Predicted {
			changes = explain.ControlDraws
		}
		if a.Deleted != 2-i || a.ControlChanges != changes || a.Without.Confidence == a.Confidence {
			t.Errorf("got %+v", a)
		}
		fx.Near(t, "the control", []float32{a.Control}, []float32{a.Without.Confidence}, 1e-5)
	}
}
