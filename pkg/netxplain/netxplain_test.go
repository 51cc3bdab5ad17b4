package netxplain_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/netxplain"
	"github.com/gnnprobe/gnnprobe/pkg/routenet"
)

func ExampleModel_Explain() {
	nsfnet, _ := routenet.Named("nsfnet")
	samples, _ := routenet.Scenarios{Topology: nsfnet}.Draws(1, 3)
	masks, _ := netxplain.Shipped().Explain(context.Background(), samples, device.Job{})
	fmt.Println(len(masks), "masks, with a weight for each pair:", len(masks[0]) == samples[0].Pairs())
	// Output: 3 masks, with a weight for each pair: true
}

func ExampleCompare() {
	a := netxplain.Compare([][]float32{{0.25, 0.5}, {0.5}}, [][]float32{{0.25, 0.5}, {0.75}})
	fmt.Printf("MRE %.1f, MAE %.3f, rank %.3f, baseline %.1f", a.MRE, a.MAE, a.Rank, a.BaselineMRE)
	// Output: MRE 11.1, MAE 0.083, rank 0.866, baseline 44.4
}

func TestIterativeMatchesPyTorchTogetherAndAlone(t *testing.T) {
	want := fx.Answers[fx.Networks]("routenet")
	fx.OnBackends(t, func(t *testing.T, job device.Job) {
		it := netxplain.Iterative{Steps: want.Steps}
		together := fx.Must(it.Explain(t.Context(), routenet.Shipped(), want.Samples, job))
		fx.Near(t, "together", slices.Concat(together...), want.Masks, 1e-3)
		fx.Near(t, "alone", fx.Must(it.Explain(t.Context(), routenet.Shipped(), want.Samples[1:], job))[0], together[1], 1e-4)
	})
}

func TestTheShippedModelReachesThePapersErrorOnTheEvaluationSamples(t *testing.T) {
	checkShipped(t, fx.OMNeT(t, "evaluate", 40))
}

func TestTheShippedModelReachesThePapersErrorOnOurScenarios(t *testing.T) {
	checkShipped(t, fx.Must(routenet.Scenarios{Topology: fx.Must(routenet.Named("nsfnet"))}.Draws(7, 40)))
}

func checkShipped(t *testing.T, samples []*routenet.Sample) {
	labels := fx.Must(netxplain.Iterative{}.Explain(t.Context(), routenet.Shipped(), samples, device.Job{}))
	fx.OnBackends(t, func(t *testing.T, job device.Job) {
		masks := fx.Must(netxplain.Shipped().Explain(t.Context(), samples, job))
		errorOf := func(masks [][]float32) float64 {
			return fx.Must(netxplain.Measure(t.Context(), routenet.Shipped(), samples, masks, job)).Error
		}
		a, ours := netxplain.Compare(masks, labels), errorOf(masks)
		if t.Log(a.MRE, ours, errorOf(labels)); a.MRE > 2.4 || a.MAE > a.BaselineMAE/2 || ours > 1.1*errorOf(labels) || ours >= errorOf(netxplain.Shuffled(masks, 0)) {
			t.Errorf("MRE %v, MAE %v, error %v against %v", a.MRE, a.MAE, ours, errorOf(labels))
		}
	})
}

func TestEveryTeacherTeaches(t *testing.T) {
	want := fx.Answers[fx.Networks]("routenet")
	samples, labels := want.Samples[:1], [][]float32{want.Masks[:want.Samples[0].Pairs()]}
	objective := func(masks [][]float32) float64 {
		return netxplain.Objective{}.Total(fx.Must(netxplain.Measure(t.Context(), routenet.Shipped(), samples, masks, device.Job{})))
	}
	for _, teacher := range []netxplain.Teacher{netxplain.Masks, netxplain.Slopes, netxplain.NoLabels} {
		lesson := netxplain.Lesson{Teacher: teacher, Model: routenet.Shipped(), Samples: samples, Labelled: samples, Labels: labels}
		w, _, err := routenet.Schedule{Steps: 100}.Fit(t.Context(), fx.Must(lesson.Task(t.Context(), device.Job{})), routenet.Resume{}, device.Job{})
		masks := fx.Must(netxplain.NewModel(fx.Must(w, err)).Explain(t.Context(), samples, device.Job{}))
		if a := netxplain.Compare(masks, labels); teacher == netxplain.NoLabels && objective(masks) > objective(labels) || teacher != netxplain.NoLabels && a.MAE > a.BaselineMAE/2 {
			t.Errorf("%s: MAE %v against %v; objective %v against %v", teacher, a.MAE, a.BaselineMAE, objective(masks), objective(labels))
		}
	}
	_, err := netxplain.Lesson{Teacher: netxplain.Masks, Labelled: samples}.Task(t.Context(), device.Job{})
	fx.Fails(t, err, "a weight for each")
}
