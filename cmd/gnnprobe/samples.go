package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/routenet"
)

type sampleFlags struct {
	Samples  string   `placeholder:"DIR" help:"TFRecord files of the public RouteNet data, or one such file."`
	Limit    *count   `placeholder:"N" help:"Take N of those samples, from each file in turn."`
	Simulate []string `placeholder:"NET:N[:LOW[-HIGH]]" help:"Simulate N random scenarios on nsfnet, geant2, gbn or a topology file, at an intensity (9 by default) or a range of them."`
	Topology string   `placeholder:"FILE" help:"CSV with source, target and capacity. With --traffic, it gives one sample."`
	Traffic  string   `placeholder:"FILE" help:"CSV with source, target and rate."`
	Routing  string   `placeholder:"FILE" help:"CSV with source, target and route. The default is the fewest hops."`
	Out      string   `placeholder:"FILE" help:"Where the result goes."`
}

// networks is what the routenet and netxplain commands work with.
type networks struct {
	lab     *lab.Lab
	job     device.Job
	samples []*routenet.Sample
}

// scenarioRule says how --simulate makes samples. An explainer needs no delays.
type scenarioRule struct {
	seed   int
	delays bool
}

// heldApart moves training's scenarios away from those that the same seed gives
// to the other commands.
const heldApart = 1 << 32

func (f sampleFlags) load(a *app, rule scenarioRule) (n networks, err error) {
	switch {
	case (f.Topology == "") != (f.Traffic == "") || f.Routing != "" && f.Topology == "":
		return n, errors.New("--topology and --traffic go together, and --routing with them")
	case f.Samples == "" && f.Limit != nil:
		return n, errors.New("--limit is for --samples")
	case f.Samples == "" && f.Simulate == nil && f.Topology == "":
		return n, errors.New("give --samples, --simulate, or --topology and --traffic")
	}
	if n.lab, err = a.lab(); err != nil {
		return n, err
	}
	if n.job, err = n.lab.Job(uint64(a.Seed)); err == nil && f.Samples != "" {
		n.samples, err = routenet.Load(f.Samples, f.Limit.or(0))
	}
	if err != nil {
		return n, err
	}
	for _, spec := range f.Simulate {
		scenarios, count, err := parseScenarios(spec)
		if err != nil {
			return n, fmt.Errorf("--simulate %s: %w", spec, err)
		}
		var more []*routenet.Sample
		if rule.delays {
			more, err = n.lab.Simulate(a.ctx, scenarios, count, uint64(rule.seed))
		} else {
			more, err = scenarios.Draws(uint64(rule.seed), count)
		}
		if n.samples = append(n.samples, more...); err != nil {
			return n, err
		}
	}
	if f.Topology != "" {
		var own *routenet.Sample
		own, err = f.readOwn()
		n.samples = append(n.samples, own)
	}
	return n, err
}

func (f sampleFlags) readOwn() (*routenet.Sample, error) {
	t, err := topology(f.Topology)
	if err != nil {
		return nil, err
	}
	s, err := readFile(f.Traffic, func(r io.Reader) (*routenet.Sample, error) { return routenet.ReadTraffic(r, t) })
	if err != nil || f.Routing == "" {
		return s, err
	}
	return readFile(f.Routing, func(r io.Reader) (*routenet.Sample, error) { return routenet.ReadRouting(r, s) })
}

// topology takes a built-in one's name, or else a file's.
func topology(name string) (routenet.Topology, error) {
	if t, err := routenet.Named(name); err == nil {
		return t, nil
	}
	return readFile(name, func(r io.Reader) (routenet.Topology, error) { return routenet.ReadTopology(r, filepath.Base(name)) })
}

func parseScenarios(spec string) (c routenet.Scenarios, count int, err error) {
	name, rest, _ := strings.Cut(spec, ":")
	number, intensity, given := strings.Cut(rest, ":")
	if count, err = strconv.Atoi(number); err != nil {
		return c, 0, errors.New("write a topology and a count, as in nsfnet:100")
	}
	if given {
		low, high, _ := strings.Cut(intensity, "-")
		var err1, err2 error
		c.Intensity, err1 = strconv.ParseFloat(low, 64)
		c.MaxIntensity, err2 = strconv.ParseFloat(cmp.Or(high, low), 64)
		if err := cmp.Or(err1, err2, positive(c.Intensity).Validate()); err != nil {
			return c, 0, fmt.Errorf("the intensity: %w", err)
		}
	}
	c.Topology, err = topology(name)
	return c, count, err
}

// simulated gives delays to the samples that lack them, or to all.
func (n networks) simulated(a *app, all bool) ([]*routenet.Sample, error) {
	report, finish := a.progress("Simulating")
	defer finish()
	samples := append([]*routenet.Sample{}, n.samples...)
	return samples, device.Job{Progress: report}.Each(a.ctx, len(samples), func(i int) (err error) {
		if samples[i].Origin == "" || all && samples[i].Origin != routenet.Simulated {
			samples[i], err = routenet.Simulator{}.Run(a.ctx, samples[i], n.job.Seed<<32+uint64(i))
		}
		return err
	})
}

func delaysOf(samples []*routenet.Sample) (delays [][]float32) {
	for _, s := range samples {
		delays = append(delays, s.Delays())
	}
	return delays
}

func readWeights(path string, kind routenet.Kind) (routenet.Weights, error) {
	return readFile(path, func(r io.Reader) (routenet.Weights, error) {
		data, err := io.ReadAll(r)
		if err != nil {
			return nil, err
		}
		return routenet.DecodeWeights(data, kind)
	})
}
