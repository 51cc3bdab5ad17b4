package attack_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/pkg/attack"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

func TestEveryAttackKeepsToItsLimits(t *testing.T) {
	flipped := map[string]bool{}
	rapid.Check(t, func(t *rapid.T) {
		labels := rapid.SliceOfN(rapid.IntRange(0, 2), 2, 10).Draw(t, "labels")
		node := rapid.IntRange(0, len(labels)-1)
		model := fx.Tiny(rapid.SampledFrom(fx.Architectures).Draw(t, "model"), labels, rapid.SliceOfN(node, 24, 24).Draw(t, "ends")...)
		someNodes := rapid.OneOf(rapid.Just([]int(nil)), rapid.SliceOfNDistinct(node, 1, 2, rapid.ID))
		limits := attack.Limits{
			Only:      rapid.SampledFrom([]attack.Action{"", attack.Insert, attack.Delete}).Draw(t, "only"),
			PerDegree: rapid.SampledFrom([]float64{0, 0.5, 1, math.Inf(1)}).Draw(t, "cap"), Controlled: someNodes.Draw(t, "controlled"),
		}
		threat := attack.Threat{Limits: limits, Targets: someNodes.Draw(t, "targets"),
			Labels: rapid.SampledFrom([]gnn.Labels{gnn.TrueLabels, gnn.PredictedLabels}).Draw(t, "source")}
		g, budget := model.Graph(), rapid.Float64Range(0.1, 1).Draw(t, "budget")
		for _, method := range []attack.Method{
			attack.DICE{Budget: budget}, attack.PGD{Budget: budget, Steps: 3, Draws: 2},
			attack.MinMax{Budget: budget, Steps: 2, InnerSteps: 1, Draws: 2},
			attack.Meta{Budget: budget, Epochs: 1}, attack.Search{Budget: budget, Effort: 0.01},
			attack.PRBCD{Budget: budget, Steps: 3, Block: 20}, attack.GRBCD{Budget: budget, Steps: 3},
		} {
			r, err := attack.Run(t.Context(), method, model, threat, device.Job{})
			if _, random := method.(attack.DICE); random && errors.Is(err, attack.ErrTooManyFlips) {
				continue
			}
			if err != nil || float64(r.Flips.Total()) > budget*float64(g.NumLinks())+1e-9 || !within(limits, g, r.Flips) ||
				r.Limits.String() != limits.String() {
				t.Fatalf("%s: got %+v, %v", gnn.Name(method), r, err)
			}
			if r.Flips.Total() > 0 {
				flipped[r.Method+string(limits.Only)] = true
			}
		}
	})
	if len(flipped) < 7*2 {
		t.Errorf("only these made a flip: %v", flipped)
	}
}

func within(limits attack.Limits, g *graphs.Graph, flips graphs.Flips) bool {
	at := make([]float64, g.NumNodes())
	for _, l := range slices.Concat(flips.Insert, flips.Delete) {
		at[l.U], at[l.V] = at[l.U]+1, at[l.V]+1
		if limits.Controlled != nil && !slices.Contains(limits.Controlled, l.U) && !slices.Contains(limits.Controlled, l.V) {
			return false
		}
	}
	for v, n := range at {
		if limits.PerDegree > 0 && n > limits.PerDegree*float64(g.Degree(v)) {
			return false
		}
	}
	return (limits.Only != attack.Insert || flips.Delete == nil) && (limits.Only != attack.Delete || flips.Insert == nil)
}

type fixedFlips graphs.Flips

func (f fixedFlips) Plan(context.Context, attack.Scene, device.Job) (attack.Plan, error) {
	return attack.Plan{Flips: graphs.Flips(f)}, nil
}

func TestLimitsThatCannotHoldAreRefused(t *testing.T) {
	path, joinEnds := fx.Tiny(gnn.GCN{}, []int{0, 1, 2, 0}, 0, 1, 1, 2, 2, 3), fixedFlips{Insert: []graphs.Link{{U: 0, V: 3}}}
	for cause, c := range map[string]struct {
		attack.Method
		attack.Limits
	}{
		"0-3 breaks the limits: delete only": {joinEnds, attack.Limits{Only: attack.Delete}},
		"breaks the limits: at most 0.5 x":   {joinEnds, attack.Limits{PerDegree: 0.5}},
		"breaks the limits: 1 controlled":    {joinEnds, attack.Limits{Controlled: []int{1}}},
		`unknown action "add"`:               {joinEnds, attack.Limits{Only: "add"}},
		"cannot be NaN":                      {joinEnds, attack.Limits{PerDegree: math.NaN()}},
		"controlled nodes is empty":          {joinEnds, attack.Limits{Controlled: []int{}}},
		"no node 9":                          {joinEnds, attack.Limits{Controlled: []int{9}}},
		"the limits are to insert only":      {attack.DICE{Deletions: 1}, attack.Limits{Only: attack.Insert}},
		"allow at most 1 and 0":              {attack.DICE{Insertions: 2}, attack.Limits{Controlled: []int{0}}},
	} {
		_, err := run(t, c.Method, path, attack.Threat{Limits: c.Limits})
		fx.Fails(t, err, cause)
	}
}

func TestFootprintOfAFewFlips(t *testing.T) {
	features := fx.Must(graphs.DenseFeatures([][]float32{{1, 0}, {1, 1}, {3, 4}, {0, 0}}))
	g := fx.Must(graphs.New(graphs.Data{Nodes: 4, Links: []graphs.Link{{U: 0, V: 1}, {U: 1, V: 2}}, Features: features}))
	footprint := fx.Must(attack.FootprintOf(g, graphs.Flips{Insert: []graphs.Link{{U: 0, V: 2}, {U: 0, V: 3}}}))
	fx.Near(t, "similarities", footprint.Similarities, []float64{0.6, 0}, 1e-9)
	// The degrees go from 0, 1, 1, 2 to 1, 2, 2, 3.
	if footprint.MostAtNode != 2 || footprint.DegreeDistance != 0.5 || !slices.Equal(footprint.EndDegrees, []float64{1, 1, 1, 0}) {
		t.Errorf("got %+v", footprint)
	}
}
