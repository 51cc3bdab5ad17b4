package lab_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/kernelext/store"
	"github.com/gnnprobe/gnnprobe/kernelext/tidy"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

func smallModel(c lab.Config) lab.Model {
	g, _ := fx.Small()
	return lab.Train(lab.New(c).Graph(g), gnn.GCN{}).With(gnn.Training{Epochs: 30})
}

func ExampleComparison() {
	c := lab.Comparison{Model: smallModel(lab.Config{}), Explainers: []explain.Explainer{explain.Saliency{}, explain.Saliency{Score: explain.Logit}}}
	fmt.Println(c.Table().Pivot(tidy.By{"explainer", "label"}, nil, "nodes", "sparsity"))
	// Output:
	// explainer     label                  nodes  sparsity
	// Saliency      Saliency               48     0.8
	// Saliency (2)  Saliency, score logit  48     0.8
	// Random        Random                 48     0.8
}

func TestAComparisonHasTheMetricsOfEachSeed(t *testing.T) {
	model := smallModel(lab.Config{}).Seed(4)
	b, star := model.Get(), []graphs.Link{{U: 0, V: 5}}
	table := lab.Comparison{Model: model, Explainers: []explain.Explainer{explain.Random{}}, Motifs: [][]graphs.Link{star}, Seeds: 2}.Curves(0.2, 0.6)
	var runs []*explain.Masks
	for _, seed := range []int{4, 5} {
		masks := fx.Must(explain.Random{}.Explain(t.Context(), b, []int{0, 5}, device.Job{Seed: uint64(seed)}))
		curve, auc := fx.Must(explain.FidelityCurve(t.Context(), b, masks, []float64{0.2, 0.6}, device.Job{})), fx.Must(explain.MotifAUC(b, masks, [][]graphs.Link{star}))
		row := table.Where("seed", seed).Where("sparsity", 0.6)
		fx.Near(t, "the row", slices.Concat(row.Floats("fidelity+"), row.Floats("fidelity-"), row.Floats("AUC"), row.Floats("AUC per node")),
			[]float64{curve.Fidelities[1].Plus, curve.Fidelities[1].Minus, auc.Pooled, auc.PerNode}, 0)
		effect := fx.Must(explain.DeletionFidelity(t.Context(), b, masks, 3, device.Job{}))
		fx.Near(t, "real deletion", slices.Concat(row.Floats("changed"), row.Floats("fall"), row.Floats("changed alone")),
			[]float64{effect.Changed, effect.Fall, effect.ChangedAlone}, 0)
		runs = append(runs, masks)
	}
	fx.Near(t, "stability", table.Where("seed", 4).Floats("stability"), []float64{fx.Must(explain.Stability(b, 0.2, runs...)), fx.Must(explain.Stability(b, 0.6, runs...))}, 0)
	if top := lab.Explain(model, explain.Random{}, 0, 5).Top(2).Seed(5).Of(5); !slices.Equal(top.Edges, runs[1].Nodes[1].Edges[:2]) {
		t.Errorf("the top two from another seed are %v", top.Edges)
	}
	if alone := (lab.Comparison{Model: model, Seeds: 1}).Table(); !math.IsNaN(alone.Mean("stability")) || !math.IsNaN(alone.Mean("AUC")) {
		t.Errorf("what was not measured has a value:\n%v", alone)
	}
}

// unsorted is a user's explainer that breaks the contract of a mask.
type unsorted struct{}

func (unsorted) Explain(ctx context.Context, b *gnn.Binding, targets []int, job device.Job) (*explain.Masks, error) {
	masks, err := explain.Random{}.Explain(ctx, b, targets, job)
	slices.Reverse(masks.Nodes[0].Edges)
	return masks, err
}

func TestABadComparisonNamesItsCause(t *testing.T) {
	model := smallModel(lab.Config{})
	for cause, c := range map[string]lab.Comparison{
		"needs a model":        {},
		"-1 seeds":             {Model: model, Seeds: -1},
		"top -1 links":         {Model: model, Links: -1},
		"not 80":               {Model: model, Sparsity: 80},
		"explainer 1":          {Model: model, Explainers: []explain.Explainer{nil}},
		"no attention":         {Model: model, Explainers: []explain.Explainer{explain.Attention{}}},
		"heaviest edges first": {Model: model, Explainers: []explain.Explainer{unsorted{}}},
	} {
		_, err := c.Load(t.Context())
		fx.Fails(t, err, cause)
	}
}

func TestAComparisonRedoesOnlyWhatChanged(t *testing.T) {
	t.Setenv(store.Env, t.TempDir())
	steps := func(sparsity float64) (verbs []string) {
		model := smallModel(lab.Config{Store: fx.Must(store.Default()), Progress: func(label string) (func(int, int), func()) {
			if verb := strings.Fields(label)[0]; verb == "Explaining" || verb == "Judging" {
				verbs = append(verbs, verb)
			}
			return func(int, int) {}, func() {}
		}})
		lab.Comparison{Model: model, Explainers: []explain.Explainer{explain.Occlusion{}}, Sparsity: sparsity, Seeds: 2}.Table()
		return verbs
	}
	// Occlusion runs once, and the random masks once for each seed.
	if got := fmt.Sprint(steps(0.5), steps(0.5), steps(0.7)); got != "[Judging Explaining Judging Explaining Explaining] [] [Judging Judging]" {
		t.Errorf("the steps were %s", got)
	}
}
