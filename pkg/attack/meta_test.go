package attack_test

import (
	"reflect"
	"slices"
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/pkg/attack"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// The factors are powers of two, so that they cause no rounding.
func TestMetaDependsOnNeitherTheModelNorTheFeaturesUnits(t *testing.T) {
	flips := func(scaling gnn.Scaling, seed uint64, factor float32) graphs.Flips {
		small, _ := fx.Small()
		d := small.Data()
		values := d.Features.Dense()
		for i := range values {
			values[i] *= factor
		}
		d.Features = fx.Must(graphs.DenseFeatures(slices.Collect(slices.Chunk(values, d.Features.Width()))))
		g := fx.Must(graphs.New(d))
		model := fx.Must(fx.Must(gnn.Untrained(gnn.GCN{}, g, scaling, seed)).On(g))
		return fx.Must(run(t, attack.Meta{Budget: 0.05, Epochs: 30}, model, attack.Threat{Labels: gnn.PredictedLabels})).Flips
	}
	for name, pair := range map[string][2]graphs.Flips{
		"another model": {flips(gnn.Raw, 0, 1), flips(gnn.Normalized, 1, 1)},
		"large units":   {flips(gnn.Raw, 0, 0x1p8), flips(gnn.Raw, 0, 0x1p16)},
		"small units":   {flips(gnn.Raw, 0, 0x1p-8), flips(gnn.Raw, 0, 0x1p-16)},
	} {
		if pair[0].Total() != 4 || !reflect.DeepEqual(pair[0], pair[1]) {
			t.Errorf("%s: the flips %v became %v", name, pair[0], pair[1])
		}
	}
}
