package explain

import (
	"encoding/csv"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/gomlx/gomlx/core/autodiff"
	"github.com/gomlx/gomlx/core/graph"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

type answers struct {
	Masks []struct {
		Node         int
		Features     gnn.FeatureMask
		Labels       gnn.Labels
		Edges, Cells []float32
	}
	PGExplainer struct {
		Nodes          []int
		Network, Masks [][]float32
		Loss           float32
		Gradient       []float32
	}
}

// agreement counts the weights that are not 0 on both sides, and those of them within 1e-3.
type agreement struct{ close, all int }

func (a *agreement) add(got, want []float32) {
	for i := range want {
		if got[i] != 0 || want[i] != 0 {
			if a.all++; math.Abs(float64(got[i]-want[i])) <= 1e-3 {
				a.close++
			}
		}
	}
}

// check allows for a few weights that sit between 0 and 1, where rounding decides.
func (a agreement) check(t *testing.T, name string) {
	t.Helper()
	if t.Logf("%s: %d of %d weights agree", name, a.close, a.all); a.all == 0 || float64(a.close) < 0.995*float64(a.all) {
		t.Errorf("%s: under 99.5%% of the weights agree", name)
	}
}

func inOrder(mask Mask, edges []gnn.Edge) []float32 {
	weights := make([]float32, len(edges))
	for _, e := range mask.Edges {
		weights[slices.Index(edges, gnn.Edge{Source: int(e.Source), Target: int(e.Target)})] = e.Weight
	}
	return weights
}

func TestGNNExplainerMatchesPyG(t *testing.T) {
	g, edges := fx.Small()
	fx.OnBackends(t, func(t *testing.T, job device.Job) {
		for _, name := range fx.AllModels {
			var a agreement
			explained := map[[2]string]*Masks{}
			for _, want := range fx.Answers[answers](name).Masks {
				kind := [2]string{string(want.Features), string(want.Labels)}
				if explained[kind] == nil {
					explained[kind] = fx.Must(GNNExplainer{InitStd: new(0.0), Features: want.Features,
						Labels: want.Labels}.Explain(t.Context(), fx.Model(name), nil, job))
				}
				got := explained[kind].Nodes[want.Node]
				a.add(inOrder(got, edges), want.Edges)
				cells := make([]float32, len(want.Cells))
				for _, f := range got.Features {
					width := map[bool]int{true: 1, false: g.Features().Width()}[f.Feature == gnn.All]
					cells[int(max(f.Node, 0))*width+int(max(f.Feature, 0))] = f.Weight
				}
				a.add(cells, want.Cells)
			}
			a.check(t, name)
		}
	})
}

func TestGNNExplainerMatchesPyGOnCora(t *testing.T) {
	for _, kind := range fx.PaperModels {
		model, stem := fx.CoraReference(t, kind)
		file := fx.Must(os.Open(stem + "-masks.csv"))
		rows := fx.Must(csv.NewReader(file).ReadAll())[1:]
		fx.Must(0, file.Close())
		edges, want := gnn.BothWays(slices.Collect(model.Graph().Links())), map[int]*Mask{}
		for _, row := range rows {
			number := func(i int) float64 { return fx.Must(strconv.ParseFloat(row[i], 64)) }
			if want[int(number(0))] == nil {
				want[int(number(0))] = &Mask{}
			}
			mask := want[int(number(0))]
			mask.Edges = append(mask.Edges, Edge{Source: int32(number(1)), Target: int32(number(2)), Weight: float32(number(3))})
		}
		fx.OnBackends(t, func(t *testing.T, job device.Job) {
			var targets []int // every node, except where that is slow
			if job.Device.String() == device.Describe(device.GoFlat) {
				targets = slices.Collect(maps.Keys(want))
			}
			masks := fx.Must(GNNExplainer{InitStd: new(0.0)}.Explain(t.Context(), model, targets, job))
			var a agreement
			for v, mask := range want {
				got, _ := masks.Of(v)
				a.add(inOrder(got, edges), inOrder(*mask, edges))
			}
			a.check(t, kind)
		})
	}
}

func TestPGExplainerMatchesPyG(t *testing.T) {
	_, edges := fx.Small()
	fx.OnBackends(t, func(t *testing.T, job device.Job) {
		for _, name := range fx.PaperModels {
			want, model := fx.Answers[answers](name).PGExplainer, fx.Model(name)
			prediction := fx.Must(model.Predict(job))
			s := scorer{model, prediction, prediction.Labels()}
			var network []gnn.Tensor
			for i, rows := range []int{s.width(), 1, 1, 1} {
				network = append(network, gnn.Tensor{Dims: []int{rows, len(want.Network[i]) / rows}, Data: want.Network[i]})
			}

			got := fx.Must(job.Device.Eval(func(t *device.Trace) []*graph.Node {
				weights := feed(t, network)
				loss := PGExplainer{}.WithDefaults().loss(t, s, want.Nodes, weights,
					func(l *graph.Node) *graph.Node { return graph.DivScalar(l, firstTemperature) })
				return []*graph.Node{loss, autodiff.Gradient(loss, weights[0])[0]}
			}))
			fx.Near(t, name+" loss", got[0], []float32{want.Loss}, 1e-4)
			fx.Near(t, name+" gradient", got[1], want.Gradient, 1e-5)

			result := fx.Must(collect("", model, want.Nodes, 0, DefaultMemory, job))
			fx.Must(0, s.explain(job.Device, network, want.Nodes, 0, result))
			for i, mask := range result.Nodes {
				fx.Near(t, name+" mask", inOrder(mask, edges), want.Masks[i], 1e-5)
			}
		}
	})
}
