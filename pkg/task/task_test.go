package task_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/gomlx/gomlx/core/graph"
	"pgregory.net/rapid"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
	"github.com/gnnprobe/gnnprobe/pkg/task"
)

func ExampleOfNodes() {
	g, _ := graphs.New(graphs.Data{Nodes: 3, Labels: []int{0, 1, 1}, Split: graphs.Split{Test: []int{1, 2}}})
	t := task.OfNodes(g)
	logits := []float32{1, 0, 0, 1, 1, 0}
	fmt.Println(t.Len(), t.Anchors(2), t.Score(logits, 2, task.Judged(t)).MCR)
	// Output: 3 [2] 50
}

// A balanced loss is the mean over the classes of each one's mean loss.
func TestLossesMatchTheirFormulas(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		labels := append([]int{0, 1}, rapid.SliceOfN(rapid.IntRange(0, 1), 0, 8).Draw(r, "labels")...)
		items := rapid.Permutation(fx.Must(graphs.New(graphs.Data{Nodes: len(labels)})).Nodes()).Draw(r, "items")
		rows := len(items) + 1 // the last is padding
		logits := rapid.SliceOfN(rapid.Float32Range(-5, 5), 2*rows, 2*rows).Draw(r, "logits")
		var sums, counts [2]float64
		for row, item := range items {
			class := labels[item]
			sums[class] += math.Log1p(math.Exp(float64(logits[2*row+1-class] - logits[2*row+class])))
			counts[class]++
		}
		d := graphs.Data{Nodes: len(labels), Labels: labels, Split: graphs.Split{Train: items}}
		nodes := task.OfNodes(fx.Must(graphs.New(d)))
		got := fx.Must(device.Job{}.On().Eval(func(t *device.Trace) []*graph.Node {
			outputs := t.Floats(logits, rows, 2)
			return []*graph.Node{nodes.Loss(t, outputs, items), nodes.Balanced().Loss(t, outputs, items)}
		}))
		plain, balanced := (sums[0]+sums[1])/float64(len(items)), (sums[0]/counts[0]+sums[1]/counts[1])/2
		fx.Near(t, "losses", []float64{float64(got[0][0]), float64(got[1][0])}, []float64{plain, balanced}, 1e-5)
	})
}
