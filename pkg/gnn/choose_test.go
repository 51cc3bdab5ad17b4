package gnn_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"gonum.org/v1/gonum/stat"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// unlinked returns a graph of 400 nodes without links, whose classes and features come from node.
func unlinked(seed uint64, node func(v int, r *rand.Rand) (class int, row []float32)) graphs.Data {
	d, r := graphs.Data{Nodes: 400}, rand.New(rand.NewPCG(seed, 0))
	var rows [][]float32
	for v := range d.Nodes {
		class, row := node(v, r)
		d.Labels, rows = append(d.Labels, class), append(rows, row)
	}
	d.Features, d.Split = fx.Must(graphs.DenseFeatures(rows)), d.StratifiedSplit(0)
	return d
}

// inLength has the class in a document's length, which normalising hides.
func inLength(v int, r *rand.Rand) (int, []float32) {
	row := make([]float32, 40)
	for _, word := range r.Perm(len(row))[:2+12*(v%2)] {
		row[word] = 1
	}
	return v % 2, row
}

// inProportion has the class in the ratio of two numbers, whose size varies a millionfold.
func inProportion(v int, r *rand.Rand) (int, []float32) {
	size, share := []float32{1e-6, 1e-4, 1e-2, 1}[r.IntN(4)], 0.2+0.6*float32(v%2)
	return v % 2, []float32{size * share, size * (1 - share)}
}

// oneInTen has a rare class that overlaps the other, so that the fewest errors come from never predicting it.
func oneInTen(v int, r *rand.Rand) (int, []float32) {
	if v%10 == 0 {
		return 1, []float32{1}
	}
	return 0, []float32{float32(r.IntN(3) - 1)}
}

// trained returns the scores on the test nodes, the logits and the history.
func trained(t *testing.T, tr gnn.Training, d graphs.Data, seed uint64) (gnn.Scores, []float32, gnn.History) {
	g := fx.Must(graphs.New(d))
	m, history, err := tr.Fit(t.Context(), gnn.GCN{}, g, device.Job{Seed: seed})
	p := fx.Must(fx.Must(fx.Must(m, err).On(g)).Predict(device.Job{}))
	return p.Scores(g, d.Split.Test), p.Logits, history
}

func TestTheDefaultIsWithinAPointOfTheBetterScaling(t *testing.T) {
	for seed := range uint64(3) {
		for _, d := range []graphs.Data{unlinked(seed, inLength), unlinked(seed, inProportion)} {
			raw, _, _ := trained(t, gnn.Training{Scaling: gnn.Raw}, d, seed)
			normalized, _, _ := trained(t, gnn.Training{Scaling: gnn.Normalized}, d, seed)
			chosen, _, history := trained(t, gnn.Training{}, d, seed)
			if chosen.MCR > min(raw.MCR, normalized.MCR)+1 || max(raw.MCR, normalized.MCR) < chosen.MCR+5 {
				t.Errorf("%+v gives %v, raw %v and normalized %v", history.Choices, chosen.MCR, raw.MCR, normalized.MCR)
			}
		}
	}
}

func TestTrainingGoesOnWhileItImproves(t *testing.T) {
	d := unlinked(0, inProportion)
	_, _, open := trained(t, gnn.Training{Scaling: gnn.Normalized, Rate: 0.003}, d, 0)
	if epochs := len(open.ValLoss); epochs <= 200 || open.BestEpoch == epochs-1 || open.Choices.Epochs != epochs {
		t.Errorf("epoch %d of %d is the best, with %+v", open.BestEpoch+1, epochs, open.Choices)
	}
	if _, _, given := trained(t, gnn.Training{Scaling: gnn.Normalized, Rate: 0.003, Epochs: 200}, d, 0); len(given.ValLoss) != 200 {
		t.Errorf("200 epochs became %d", len(given.ValLoss))
	}
}

func TestARareClassIsWeighedRatherThanDropped(t *testing.T) {
	for seed := range uint64(3) {
		d := unlinked(seed, oneInTen)
		if seed == 0 {
			d.Split.Val = nil
		}
		plain, _, _ := trained(t, gnn.Training{ClassWeights: new(false)}, d, seed)
		chosen, _, history := trained(t, gnn.Training{}, d, seed)
		// At best the rare class is found, and a third of the other is taken for it.
		if plain.BalancedError != 50 || chosen.BalancedError > 25 || !history.Choices.ClassWeights {
			t.Errorf("the balanced error is %v, and %v with %+v", plain.BalancedError, chosen.BalancedError, history.Choices)
		}
	}
}

func TestWeightedLossIsTheMeanOverClasses(t *testing.T) {
	d := unlinked(0, oneInTen)
	d.Split.Val = d.Split.Train
	_, logits, history := trained(t, gnn.Training{Scaling: gnn.Raw, Epochs: 1, ClassWeights: new(true)}, d, 0)
	var losses [2][]float64
	for _, v := range d.Split.Train {
		class := d.Labels[v]
		losses[class] = append(losses[class], math.Log1p(math.Exp(float64(logits[2*v+1-class]-logits[2*v+class]))))
	}
	fx.Near(t, "loss", history.ValLoss, []float64{(stat.Mean(losses[0], nil) + stat.Mean(losses[1], nil)) / 2}, 1e-5)
}

func TestTheRecordedChoicesTrainTheSameModelWhateverTheTestLabels(t *testing.T) {
	for _, d := range []graphs.Data{unlinked(1, inLength), unlinked(1, inProportion), unlinked(1, oneInTen)} {
		_, want, history := trained(t, gnn.Training{}, d, 0)
		c := history.Choices
		_, again, _ := trained(t, gnn.Training{
			Epochs: c.Epochs, Scaling: c.Scaling,
			FeatureUnits: &c.FeatureUnits, InputDropout: &c.InputDropout, ClassWeights: &c.ClassWeights,
		}, d, 0)
		fx.Near(t, "with the choices given", again, want, 1e-6)

		for _, v := range d.Split.Test {
			d.Labels[v] = 1 - d.Labels[v]
		}
		_, again, _ = trained(t, gnn.Training{}, d, 0)
		fx.Near(t, "with other test labels", again, want, 1e-6)
	}
}

func TestANamedDataSetKeepsThePublishedSettings(t *testing.T) {
	d := unlinked(0, oneInTen)
	d.Benchmark = true
	if _, _, history := trained(t, gnn.Training{}, d, 0); history.Choices != (gnn.Choices{Epochs: 200, Scaling: gnn.Normalized, InputDropout: true}) {
		t.Errorf("got %+v", history.Choices)
	}
}

func TestAnOpenOptionIsNotAnExplicitOne(t *testing.T) {
	open := gnn.Training{}.WithDefaults()
	for _, tr := range []gnn.Training{
		{Epochs: 200}, {Scaling: gnn.Normalized}, {Scaling: gnn.Raw},
		{FeatureUnits: new(false)}, {InputDropout: new(true)}, {ClassWeights: new(false)},
	} {
		if reflect.DeepEqual(tr.WithDefaults(), open) {
			t.Errorf("%+v is taken for the default", tr)
		}
	}
}

func TestRefitRefusesWhatItWouldIgnore(t *testing.T) {
	b := fx.Model("gcn")
	for cause, tr := range map[string]gnn.Training{"make them raw": {Scaling: gnn.Raw}, "FeatureUnits": {FeatureUnits: new(true)}} {
		_, _, err := tr.Refit(t.Context(), b.Model(), b.Graph(), device.Job{})
		fx.Fails(t, err, cause)
	}
}

// The class is in a column of small numbers, beside noise of large ones.
func TestMeasurementsInAnyUnitsAreLearned(t *testing.T) {
	d := graphs.Data{Nodes: 200}
	var rows [][]float32
	for v := range d.Nodes {
		d.Labels, rows = append(d.Labels, v%2), append(rows, []float32{1e-3 * float32(1+3*(v%2)), 1e5 * float32(1+v/2%7)})
	}
	d.Features, d.Split = fx.Must(graphs.DenseFeatures(rows)), d.StratifiedSplit(0)
	g := fx.Must(graphs.New(d))
	fx.OnBackends(t, func(t *testing.T, job device.Job) {
		for _, a := range []gnn.Architecture{gnn.SAGE{}, gnn.Stack{Layer: gin}} {
			if mcr := gnn.MCR(fx.Must(gnn.Training{}.Classify(t.Context(), a, g, job)), g, d.Split.Test); mcr > 5 {
				t.Errorf("%s has an MCR of %v", a, mcr)
			}
		}
	})
}
