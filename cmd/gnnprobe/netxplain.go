package main

import (
	"errors"
	"io"
	"time"

	"github.com/gnnprobe/gnnprobe/pkg/netxplain"
	"github.com/gnnprobe/gnnprobe/pkg/routenet"
)

type iterativeFlags struct {
	Routenet string  `placeholder:"FILE" help:"The RouteNet to explain. The default is the shipped one."`
	Alpha    float64 `default:"2" help:"Weight of the mask's entropy."`
	Beta     float64 `default:"0.25" help:"Weight of the mask's size."`
}

func (f iterativeFlags) explainer() netxplain.Iterative {
	return netxplain.Iterative{Alpha: &f.Alpha, Beta: &f.Beta}
}

// learned returns the NetXplain in a file, or else the shipped one if it fits the flags.
func (f iterativeFlags) learned(path string) (*netxplain.Model, error) {
	if path != "" {
		w, err := readWeights(path, routenet.OfPairs)
		return netxplain.NewModel(w), err
	}
	if f != (iterativeFlags{Alpha: 2, Beta: 0.25}) {
		return nil, errors.New("the shipped NetXplain is for the shipped RouteNet and the default --alpha and --beta: train one, and give --weights")
	}
	return netxplain.Shipped(), nil
}

type netxplainTrainCommand struct {
	sampleFlags
	iterativeFlags
	scheduleFlags
	Teacher  string `default:"slopes" enum:"slopes,masks,objective" help:"masks (the paper's way), slopes (those, and the objective's first slope), or objective (no labels)."`
	Labelled count  `default:"100" help:"How many of the samples the iterative explainer labels."`
}

func (c netxplainTrainCommand) Run(a *app) error {
	model, err := routeNet(c.Routenet)
	if err != nil {
		return err
	}
	n, err := c.load(a, scenarioRule{seed: a.Seed + heldApart})
	if err != nil {
		return err
	}
	lesson := netxplain.Lesson{Teacher: netxplain.Teacher(c.Teacher), Objective: c.explainer().Objective, Model: model, Samples: n.samples}
	labelled := min(int(c.Labelled), len(n.samples))
	for i := range labelled {
		lesson.Labelled = append(lesson.Labelled, n.samples[i*len(n.samples)/labelled])
	}
	learned, err := n.lab.TrainNetXplain(a.ctx, c.schedule(), lesson, n.job.Seed)
	if err != nil {
		return err
	}
	if err := save(c.Out, func(w io.Writer) error { return learned.Weights.Encode(w, routenet.OfPairs) }); err != nil {
		return err
	}
	return a.print(field{"samples", len(n.samples)}, field{"seed", a.Seed}, field{"backend", n.job.Device.String()})
}

type netxplainCommand struct {
	sampleFlags
	iterativeFlags
	Weights   string `placeholder:"FILE" xor:"method" help:"From netxplain train. The default is the shipped model."`
	Iterative bool   `xor:"method" help:"Optimise each mask, in place of NetXplain."`
}

func (c netxplainCommand) Run(a *app) error {
	model, err := routeNet(c.Routenet)
	if err != nil {
		return err
	}
	n, err := c.load(a, scenarioRule{seed: a.Seed})
	if err != nil {
		return err
	}
	var masks [][]float32
	if c.Iterative {
		masks, err = n.lab.Label(a.ctx, c.explainer(), model, n.samples)
	} else {
		var learned *netxplain.Model
		if learned, err = c.learned(c.Weights); err == nil {
			masks, err = learned.Explain(a.ctx, n.samples, n.job)
		}
	}
	if err != nil {
		return err
	}
	rows := sampleRows{n.samples, true, []column{{"weight", masks}}}
	if err := save(c.Out, rows.writePairs); err != nil {
		return err
	}
	terms, err := netxplain.Measure(a.ctx, model, n.samples, masks, n.job)
	if err != nil {
		return err
	}
	return a.print(field{"samples", len(n.samples)}, field{"error", terms.Error}, field{"entropy", terms.Entropy}, field{"size", terms.Size},
		field{"backend", n.job.Device.String()})
}

type netxplainEvalCommand struct {
	sampleFlags
	iterativeFlags
	Weights string `placeholder:"FILE" help:"From netxplain train. The default is the shipped model."`
}

func (c netxplainEvalCommand) Run(a *app) error {
	model, err1 := routeNet(c.Routenet)
	learned, err2 := c.learned(c.Weights)
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	n, err := c.load(a, scenarioRule{seed: a.Seed})
	if err != nil {
		return err
	}
	labels, err := n.lab.Label(a.ctx, c.explainer(), model, n.samples)
	if err != nil {
		return err
	}
	predicted, err := learned.Explain(a.ctx, n.samples, n.job)
	if err != nil {
		return err
	}
	rows := sampleRows{n.samples, c.Topology != "", []column{{"iterative", labels}, {"predicted", predicted}}}
	if err := save(c.Out, rows.writePairs); err != nil {
		return err
	}
	timing, err := netxplain.Time(a.ctx, model, learned, n.samples[0], n.job)
	if err != nil {
		return err
	}
	agreement := netxplain.Compare(predicted, labels)
	return a.print(field{"samples", len(n.samples)}, field{"mre", agreement.MRE}, field{"mae", agreement.MAE}, field{"rank_correlation", agreement.Rank},
		field{"baseline_mre", agreement.BaselineMRE}, field{"speedup", timing.Speedup()}, field{"milliseconds", float64(timing.Learned) / float64(time.Millisecond)},
		field{"backend", n.job.Device.String()})
}
