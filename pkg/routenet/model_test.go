package routenet_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/routenet"
)

func ExampleModel_Predict() {
	ctx := context.Background()
	nsfnet, _ := routenet.Named("nsfnet")
	scenario, _ := routenet.Scenarios{Topology: nsfnet}.Draw(1, 0)
	simulated, _ := routenet.Simulator{}.Run(ctx, scenario, 1)
	predicted, _ := routenet.Shipped().Predict(ctx, []*routenet.Sample{scenario}, device.Job{})
	fmt.Println(len(predicted[0]), "paths; within 4%:", routenet.Evaluate([]*routenet.Sample{simulated}, predicted).MRE < 4)
	// Output: 182 paths; within 4%: true
}

func TestDelaysMatchPyTorchTogetherAndAlone(t *testing.T) {
	want := fx.Answers[fx.Networks]("routenet")
	fx.OnBackends(t, func(t *testing.T, job device.Job) {
		together := fx.Must(routenet.Shipped().Predict(t.Context(), want.Samples, job))
		fx.Near(t, "together", slices.Concat(together...), want.Delays, 1e-4)
		fx.Near(t, "alone", fx.Must(routenet.Shipped().Predict(t.Context(), want.Samples[1:], job))[0], together[1], 1e-5)
	})
}

func TestOnTheRealSamples(t *testing.T) {
	for _, folder := range []string{"evaluate", "high_load"} {
		samples := fx.OMNeT(t, folder, 20)
		var simulated [][]float32
		for i, s := range samples {
			simulated = append(simulated, fx.Must(routenet.Simulator{}.Run(t.Context(), s, uint64(i))).Delays())
		}
		simulator, model := routenet.Evaluate(samples, simulated), routenet.Evaluate(samples, fx.Must(routenet.Shipped().Predict(t.Context(), samples, device.Job{})))
		if !(simulator.MRE <= 3 && model.MRE <= 4) {
			t.Errorf("%s: the simulator scores %v, and RouteNet %v", folder, simulator, model)
		}
	}
}

// One link is an M/G/1 queue, whose delay is Pollaczek and Khinchine's.
func TestOneLinkFollowsQueueingTheory(t *testing.T) {
	for _, rate := range []float64{1, 6} {
		s := &routenet.Sample{
			Nodes: []string{"a", "b"}, Links: []routenet.Link{{From: 0, To: 1, Capacity: 10}},
			Paths: []routenet.Path{{Links: []int{0}, Traffic: float32(rate)}, {Links: []int{0}}},
		}
		const service, squared = 0.1, (0.03*0.03 + 0.17*0.17) / 2
		got := fx.Must(routenet.Simulator{Seconds: 1e5}.Run(t.Context(), s, 1)).Delays()
		fx.Near(t, "delays", got, []float32{float32(service + rate*squared/(2*(1-rate*service))), 0}, 0.003)
	}
}

func TestTrainingLearnsAndResumes(t *testing.T) {
	var samples []*routenet.Sample
	for _, s := range fx.Answers[fx.Networks]("routenet").Samples[:1] {
		samples = append(samples, fx.Must(routenet.Simulator{}.Run(t.Context(), s, 1)))
	}
	task, schedule, interrupted := fx.Must(routenet.DelayTask(samples, 0)), routenet.Schedule{Steps: 210}, errors.New("interrupted")
	var saved routenet.Checkpoint
	whole, losses, err := schedule.Fit(t.Context(), task, routenet.Resume{Save: func(c routenet.Checkpoint) error {
		if saved.State == nil {
			saved = c
		}
		return nil
	}}, device.Job{})
	if score := routenet.Evaluate(samples, fx.Must(routenet.NewModel(fx.Must(whole, err)).Predict(t.Context(), samples, device.Job{}))); score.MRE > 5 {
		t.Errorf("the loss went from %v to %v, and the score is %v", losses[0], losses[209], score)
	}
	steps := 0
	resumed, _, err := schedule.Fit(t.Context(), task, routenet.Resume{From: saved}, device.Job{Progress: func(int, int) { steps++ }})
	if steps != 10 || !reflect.DeepEqual(fx.Must(resumed, err), whole) {
		t.Errorf("resuming took %d steps, or gave other weights", steps)
	}
	_, _, err = schedule.Fit(t.Context(), task, routenet.Resume{From: saved, Save: func(routenet.Checkpoint) error { return interrupted }}, device.Job{})
	fx.Fails(t, err, "interrupted")

	var file bytes.Buffer
	fx.Must(0, whole.Encode(&file, routenet.OfPaths))
	if fx.Must(routenet.DecodeWeights(file.Bytes(), routenet.OfPaths)).Checksum() != whole.Checksum() {
		t.Error("the weights changed in their file")
	}
	_, err = routenet.DecodeWeights(file.Bytes(), routenet.OfPairs)
	fx.Fails(t, err, "NetXplain", "RouteNet")
}

func TestScenariosAndDetours(t *testing.T) {
	for name, want := range map[string][2]int{"nsfnet": {42, 390}, "GBN": {52, 734}, "geant2": {74, 1612}} {
		samples := fx.Must(routenet.Scenarios{Topology: fx.Must(routenet.Named(name))}.Draws(0, 10))
		fewest := slices.MinFunc(samples, func(a, b *routenet.Sample) int { return a.Pairs() - b.Pairs() })
		if got := [2]int{len(fewest.Links), fewest.Pairs()}; got != want || reflect.DeepEqual(samples[0].Paths[50:], samples[1].Paths[50:]) {
			t.Errorf("%s has %v links and pairs, want %v, or its scenarios are equal", name, got, want)
		}
		before, avoid := routenet.Checksum(samples), samples[0].Paths[7].Links[0]
		detoured, found := samples[0].Detour(7, avoid)
		if !found || detoured.Check() != nil || slices.Contains(detoured.Paths[7].Links, avoid) || routenet.Checksum(samples) != before {
			t.Errorf("%s: the detour is %v", name, detoured.Paths[7])
		}
	}
}
