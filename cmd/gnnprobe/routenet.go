package main

import (
	"io"
	"slices"

	"github.com/gnnprobe/gnnprobe/pkg/routenet"
)

type simulateCommand struct{ sampleFlags }

func (c simulateCommand) Run(a *app) error {
	n, err := c.load(a, scenarioRule{a.Seed, true})
	if err != nil {
		return err
	}
	samples, err := n.simulated(a, true)
	if err != nil {
		return err
	}
	rows := sampleRows{samples, true, []column{{"delay", delaysOf(samples)}}}
	if err := save(c.Out, rows.writePaths); err != nil {
		return err
	}
	var mean float64
	for _, s := range samples {
		mean += s.MeanDelay(s.Delays()) / float64(len(samples))
	}
	fields := []field{{"samples", len(samples)}, {"mean_delay", mean}, {"seed", a.Seed}}
	if measured := len(slices.DeleteFunc(slices.Clone(n.samples), func(s *routenet.Sample) bool { return s.Origin != routenet.OMNeT })); measured > 0 {
		fields = append(fields, field{"mre", routenet.Evaluate(n.samples[:measured], delaysOf(samples)).MRE}) // those come first
	}
	return a.print(fields...)
}

type scheduleFlags struct {
	Steps count    `default:"4000" help:"Number of steps."`
	Rate  positive `default:"0.003" help:"The highest learning rate."`
}

func (f scheduleFlags) schedule() routenet.Schedule {
	return routenet.Schedule{Steps: int(f.Steps), Rate: float64(f.Rate)}
}

type routenetTrainCommand struct {
	sampleFlags
	scheduleFlags
}

func (c routenetTrainCommand) Run(a *app) error {
	n, err := c.load(a, scenarioRule{a.Seed + heldApart, true})
	if err != nil {
		return err
	}
	samples, err := n.simulated(a, false)
	if err != nil {
		return err
	}
	model, err := n.lab.TrainRouteNet(a.ctx, c.schedule(), samples, n.job.Seed)
	if err != nil {
		return err
	}
	if err := save(c.Out, func(w io.Writer) error { return model.Weights.Encode(w, routenet.OfPaths) }); err != nil {
		return err
	}
	return a.print(field{"samples", len(samples)}, field{"seed", a.Seed}, field{"backend", n.job.Device.String()})
}

type routenetEvalCommand struct {
	sampleFlags
	Weights string `placeholder:"FILE" help:"From routenet train. The default is the shipped model."`
}

func (c routenetEvalCommand) Run(a *app) error {
	model, err := routeNet(c.Weights)
	if err != nil {
		return err
	}
	n, err := c.load(a, scenarioRule{a.Seed, true})
	if err != nil {
		return err
	}
	samples, err := n.simulated(a, false)
	if err != nil {
		return err
	}
	predicted, err := model.Predict(a.ctx, samples, n.job)
	if err != nil {
		return err
	}
	rows := sampleRows{samples, c.Topology != "", []column{{"delay", delaysOf(samples)}, {"predicted", predicted}}}
	if err := save(c.Out, rows.writePaths); err != nil {
		return err
	}
	score := routenet.Evaluate(samples, predicted)
	return a.print(field{"samples", len(samples)}, field{"mre", score.MRE}, field{"r2", score.R2}, field{"backend", n.job.Device.String()})
}

func routeNet(path string) (*routenet.Model, error) {
	if path == "" {
		return routenet.Shipped(), nil
	}
	w, err := readWeights(path, routenet.OfPaths)
	return routenet.NewModel(w), err
}
