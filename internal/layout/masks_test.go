package layout_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/gomlx/gomlx/core/autodiff"
	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/internal/layout/field"
	"github.com/gnnprobe/gnnprobe/internal/layout/occlude"
	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/internal/seeded"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

// underMask returns the targets' logits under a mask by edge id, and the gradient of
// their squares, summed by edge id. With a feature mask of ones, every hop is flat.
func underMask(b *gnn.Binding, job device.Job, targets []int, features gnn.FeatureMask, mask []float32) (logits, slopes []float32) {
	g, idOf := b.Graph(), map[int]int{}
	out := fx.Must(job.Device.Eval(func(t *device.Trace) []*graph.Node {
		f := field.New(t, engine.Of(b), targets, features)
		weights := make([]float32, f.Slots)
		for i := range targets {
			slotOf := f.SlotsOf(i)
			for slot, e := range f.Edges(i) {
				idOf[slot], weights[slotOf(e)] = g.EdgeID(e), mask[g.EdgeID(e)]
			}
		}
		edges, ones := t.Floats(weights, f.Slots, 1), graph.Ones(t.Graph, device.Shape(f.FeatureSlots, 1))
		logits := ops.Rows(f.Logits(edges, ones), 0, len(targets))
		return append([]*graph.Node{logits}, autodiff.Gradient(graph.ReduceAllSum(graph.Square(logits)), edges)...)
	}))
	slopes = make([]float32, g.NumEdges())
	for slot, id := range idOf {
		slopes[id] += out[1][slot]
	}
	return out[0], slopes
}

func TestFastFieldsAgreeWithFlatOnesUnderAMask(t *testing.T) {
	fx.OnBackends(t, func(t *testing.T, job device.Job) {
		for name, b := range everyModel() {
			random, mask := seeded.Rand(0, "mask"), make([]float32, b.Graph().NumEdges())
			for id := range mask {
				mask[id] = 0.1 + 0.9*random.Float32()
			}
			want, wantSlopes := underMask(b, job, b.Graph().Nodes(), gnn.PerNode, mask)
			got, slopes := underMask(b, job, b.Graph().Nodes(), gnn.NoFeatures, mask)
			fx.Near(t, name, got, want, 1e-4)
			fx.Near(t, name+", gradient", slopes, wantSlopes, 1e-4*float64(max(slices.Max(wantSlopes), 1)))
		}
	})
}

func TestOccludingEveryEdgeAtOnceAgreesWithMaskingOne(t *testing.T) {
	fx.OnBackends(t, func(t *testing.T, job device.Job) {
		additive := 0
		for name, b := range everyModel() {
			if !engine.Of(b).Additive {
				continue
			}
			additive++
			g, targets, classes := b.Graph(), []int{1, 2, 3}, b.Model().Classes()
			var o *occlude.Occluded
			got := fx.Must(job.Device.Eval(func(t *device.Trace) []*graph.Node {
				o = occlude.New(t, engine.Of(b), targets)
				return []*graph.Node{o.Logits}
			}))[0]
			for i, v := range targets {
				for row, e := range o.Edges(i) {
					if e.Copy == 0 && e.Source != e.Target && row%8 != 0 { // a sample of the ordinary edges
						continue
					}
					mask := slices.Repeat([]float32{1}, g.NumEdges())
					mask[g.EdgeID(e)] = 0
					want, _ := underMask(b, job, []int{v}, gnn.PerNode, mask)
					fx.Near(t, fmt.Sprint(name, e), got[row*classes:][:classes], want, 1e-4)
				}
			}
		}
		if additive < 5 {
			t.Errorf("only %d models are additive", additive)
		}
	})
}
