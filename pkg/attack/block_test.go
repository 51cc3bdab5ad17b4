package attack_test

import (
	"math"
	"reflect"
	"runtime"
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/pkg/attack"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

func TestBlockAttacksFlipWhatPyGDoes(t *testing.T) {
	answers, model := fx.Answers[map[string][][2]int]("attacks"), fx.Model("gcn")
	budget := attack.BudgetOf(6, model.Graph())
	fx.OnBackends(t, func(t *testing.T, job device.Job) {
		for _, method := range []attack.Method{attack.PRBCD{Budget: budget, Rate: 20}, attack.GRBCD{Budget: budget}} {
			r := fx.Must(attack.Run(t.Context(), method, model, attack.Threat{}, job))
			var want []graphs.Link
			for _, pair := range answers[r.Method] {
				want = append(want, graphs.Link{U: pair[0], V: pair[1]})
			}
			if !reflect.DeepEqual(r.Flips, model.Graph().Toggle(want)) {
				t.Errorf("%s: got %v, want %v", r.Method, r.Flips, want)
			}
		}
	})
}

// PyG's rates were measured on the same weights, with blocks of 250,000.
func TestTheAttacksOnCora(t *testing.T) {
	model, _ := fx.CoraReference(t, "gcn")
	for method, want := range map[attack.Method][2]float64{
		attack.PRBCD{Budget: 0.05}: {34.1 - 2, 34.1 + 2}, attack.GRBCD{Budget: 0.05}: {28.9 - 2, 28.9 + 2},
		attack.Search{Budget: 0.05}: {50.5, math.Inf(1)},
	} {
		if r := fx.Must(run(t, method, model, attack.Threat{})); r.MCR < want[0] || r.MCR > want[1] {
			t.Errorf("%s reaches %.1f, want %v", r.Method, r.MCR, want)
		}
	}
}

func ring(nodes int) *gnn.Binding {
	var labels, ends []int
	for v := range nodes {
		labels, ends = append(labels, v%3), append(ends, v, (v+1)%nodes)
	}
	return fx.Tiny(gnn.GCN{}, labels, ends...)
}

func TestSparseAttacksNeedNoSquareMatrix(t *testing.T) {
	const nodes = 50_000 // a matrix would take 10 GB
	model := ring(nodes)
	for _, method := range []attack.Method{attack.PRBCD{Budget: 0.001, Steps: 2}, attack.GRBCD{Budget: 0.001, Steps: 2},
		attack.Search{Budget: 0.001, Effort: 0.01}} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		r := fx.Must(run(t, method, model, attack.Threat{Targets: model.Graph().Nodes()[:100]}))
		if runtime.ReadMemStats(&after); r.Flips.Total() == 0 || after.Sys > before.Sys+500<<20 {
			t.Errorf("%s made %d flips, and took %d MB more", r.Method, r.Flips.Total(), (after.Sys-before.Sys)>>20)
		}
	}
}

func TestMemoryIsFlatOverSteps(t *testing.T) {
	const steps = 300
	for _, method := range []attack.Method{attack.PGD{Budget: 0.1, Steps: steps}, attack.PRBCD{Budget: 0.1, Steps: steps, Block: 5000}} {
		var live []int
		job := device.Job{Progress: func(done, _ int) {
			if done == steps/6 || done == steps {
				var m runtime.MemStats
				runtime.GC()
				runtime.GC() // the second empties the pools of buffers
				runtime.ReadMemStats(&m)
				live = append(live, int(m.HeapAlloc>>10))
			}
		}}
		if fx.Must(attack.Run(t.Context(), method, ring(200), attack.Threat{}, job)); live[1] > live[0]+2000 {
			t.Errorf("%s: the heap grew from %d to %d kB", gnn.Name(method), live[0], live[1])
		}
	}
}
