package explain

import (
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/layout/field"
	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

// noMasks returns the masks for fields.Logits that change nothing.
func noMasks(t *device.Trace, fields *field.Fields, features gnn.FeatureMask) []*graph.Node {
	ones := []*graph.Node{graph.Ones(t.Graph, device.Shape(fields.Slots, 1))}
	if features != gnn.NoFeatures {
		ones = append(ones, graph.Ones(t.Graph, device.Shape(fields.FeatureSlots, 1)))
	}
	return ones
}

// likeliest returns the class [rows] of each row of logits.
func likeliest(logits *graph.Node) *graph.Node {
	return graph.ConvertDType(graph.ArgMax(logits, 1), dtypes.Float32)
}

// classesToExplain returns a class for each row of unmasked logits, which start with the targets'.
func classesToExplain(t *device.Trace, labels gnn.Labels, model *gnn.Binding, targets []int, unmasked *graph.Node) *graph.Node {
	if labels == "" || labels == gnn.PredictedLabels {
		return likeliest(unmasked)
	}
	classes := make([]float32, ops.Dim(unmasked, 0))
	for i, v := range targets {
		class := model.Graph().Labels()[v]
		if labels != gnn.TrueLabels {
			class, _ = model.ClassOf(labels) // checkLabels has seen that it is there
		}
		classes[i] = float32(class)
	}
	return t.Floats(classes, len(classes))
}

// oneHot returns classes as [classes, rows].
func oneHot(model *gnn.Binding, classes *graph.Node) *graph.Node {
	return graph.StopGradient(matches(model.Model().Classes(), graph.Reshape(classes, 1, -1)))
}

// matches returns n rows, where row i is 1 wherever x is i, and else 0.
func matches(n int, x *graph.Node) *graph.Node {
	return ops.Indicator(graph.Equal(graph.Iota(x.Graph(), device.Shape(n, 1), 0), x))
}

// eachStep returns [steps, width], whose row i is the [1, width] that row gives
// for i, from one loop on the device.
func eachStep(g *graph.Graph, steps, width int, row func(i *graph.Node) *graph.Node) *graph.Node {
	zeros := graph.Zeros(g, device.Shape(steps, width))
	return ops.Repeat(0, steps, []*graph.Node{zeros}, func(i *graph.Node, rows []*graph.Node) []*graph.Node {
		return []*graph.Node{graph.Add(rows[0], graph.Mul(matches(steps, i), row(i)))}
	})[0]
}
