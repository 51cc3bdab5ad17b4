package explain_test

import (
	"math"
	"math/bits"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// everyEdit has a small model's predictions with each subset of its graph's links deleted.
// A subset is a number, with a bit for each link.
type everyEdit struct {
	*gnn.Binding
	links   []graphs.Link
	without []*gnn.Prediction
}

// smallModels are trained ones, on graphs of a few links that include cycles and a node without any.
func smallModels() map[string]*gnn.Binding {
	models := map[string]*gnn.Binding{}
	small, _ := fx.Small()
	for _, name := range []string{"gcn", "gat", "sage", "gcn-3-layers"} {
		d := graphs.Data{Nodes: small.NumNodes(), Features: small.Features(), Labels: small.Labels()}
		for ends := range slices.Chunk([]int{0, 1, 0, 2, 0, 3, 1, 2, 3, 4, 4, 6, 6, 7, 1, 8, 4, 9}, 2) {
			d.Links = append(d.Links, graphs.Link{U: ends[0], V: ends[1]})
		}
		models[name] = fx.Must(fx.Model(name).Model().On(fx.Must(graphs.New(d))))
	}
	for name, a := range fx.ModelKinds() {
		models[name] = fx.Untrained(a, fx.Tangled(6, fx.AsListed, 2))
	}
	return models
}

var smallEdits = sync.OnceValue(func() map[string]everyEdit {
	all := map[string]everyEdit{}
	for name, model := range smallModels() {
		e := everyEdit{Binding: model, links: slices.Collect(model.Graph().Links())}
		for subset := range uint(1) << len(e.links) {
			var flips graphs.Flips
			for i, l := range e.links {
				if subset&(1<<i) != 0 {
					flips.Delete = append(flips.Delete, l)
				}
			}
			e.without = append(e.without, fx.Must(fx.Must(model.Apply(flips)).Predict(device.Job{})))
		}
		all[name] = e
	}
	return all
})

func (e everyEdit) all() uint { return uint(len(e.without) - 1) }

func (e everyEdit) nodes() []int { return e.Graph().Nodes()[:min(e.Graph().NumNodes(), 11)] }

func (e everyEdit) subset(edges ...explain.Edge) (subset uint) {
	for _, edge := range edges {
		subset |= 1 << slices.Index(e.links, e.Graph().Link(int(edge.Source), int(edge.Target)))
	}
	return subset
}

func (e everyEdit) class(v int, deleted uint) int { return e.without[deleted].Labels()[v] }

func (e everyEdit) probability(v, class int, deleted uint) float64 {
	var logits []float64
	for _, z := range e.without[deleted].Row(v) {
		logits = append(logits, float64(z))
	}
	return math.Exp(logits[class] - floats.LogSumExp(logits))
}

func (e everyEdit) logOdds(v, class int, deleted uint) float64 {
	p := e.probability(v, class, deleted)
	return math.Log(p / (1 - p))
}

// smallest returns the size of the smallest subset that passes a test, or -1.
func (e everyEdit) smallest(passes func(subset uint) bool) int {
	size := -1
	for subset := range e.all() + 1 {
		if n := bits.OnesCount(subset); (size < 0 || n < size) && passes(subset) {
			size = n
		}
	}
	return size
}

// joins reports whether every link of the subset is connected to v by links of it.
func (e everyEdit) joins(v int, subset uint) bool {
	reached := map[int]bool{v: true}
	for range e.links {
		for i, l := range e.links {
			if subset&(1<<i) != 0 && (reached[l.U] || reached[l.V]) {
				reached[l.U], reached[l.V], subset = true, true, subset&^(1<<i)
			}
		}
	}
	return subset == 0
}
