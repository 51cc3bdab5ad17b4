package conformance

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/floats"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/layout/field"
	"github.com/gnnprobe/gnnprobe/internal/layout/occlude"
	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/internal/seeded"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// repeats matters to the store, which knows a model by its trace.
func (s *subject) repeats(context.Context) error {
	first, err1 := gnn.Fingerprint(s.Model().Architecture(), s.Model().Shape())
	second, err2 := gnn.Fingerprint(s.Model().Architecture(), s.Model().Shape())
	if err := cmp.Or(err1, err2); err != nil || first == second {
		return err
	}
	return errors.New("two traces differ: draw random numbers through Dropout and Init alone")
}

// mixesRows explains a failure of a function that is not row by row.
func mixesRows(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w; a function given to Map or Transform must treat each row on its own", err)
}

func (s *subject) ignoresOrder(context.Context) error {
	order := seeded.Rand(s.job.Seed, "order").Perm(nodes)
	d := s.Graph().Data()
	d.Features, d.Links = d.Features.Select(order), slices.Clone(d.Links)
	for i, l := range d.Links {
		d.Links[i] = graphs.Link{U: slices.Index(order, l.U), V: slices.Index(order, l.V)}
	}
	shuffled, err := graphs.New(d)
	if err != nil {
		return err
	}
	got, err := s.predict(s.Model(), shuffled)
	if err != nil {
		return err
	}
	return mixesRows(agree("logit", got, s.logitsOf(order)))
}

func (s *subject) logitsOf(targets []int) (logits []float32) {
	for _, v := range targets {
		logits = append(logits, row(s.logits, v)...)
	}
	return logits
}

var explained = []int{hub, blank, nodes - 2, isolated}

func (s *subject) isLocal(context.Context) error {
	for _, kind := range []gnn.FeatureMask{gnn.NoFeatures, gnn.PerEntry} {
		err := s.matches(s.logitsOf(explained), func(t *device.Trace) *graph.Node {
			f := field.New(t, engine.Of(s), explained, kind)
			ones := func(slots int) *graph.Node { return graph.Ones(t.Graph, device.Shape(slots, 1)) }
			return f.Logits(ones(f.Slots), ones(f.FeatureSlots))
		})
		if errors.Is(err, gnn.ErrIgnoresMask) {
			return err
		} else if err != nil {
			return mixesRows(err)
		}
	}
	return nil
}

func (s *subject) heedsMasks(context.Context) error {
	out, err := s.job.Device.Eval(func(t *device.Trace) []*graph.Node {
		f := field.New(t, engine.Of(s), explained, gnn.NoFeatures)
		random := seeded.Rand(s.job.Seed, "masks")
		masked := func() *graph.Node { return f.Logits(t.Floats(seeded.Uniform(random, f.Slots, 1), f.Slots, 1)) }
		return []*graph.Node{masked(), masked()}
	})
	if err != nil {
		return err
	}
	if slices.Equal(out[0], out[1]) {
		return errors.New("the output does not depend on the messages")
	}
	return s.checkGradient(len(explained), func(t *device.Trace) (int, func(*graph.Node) *graph.Node) {
		f := field.New(t, engine.Of(s), explained, gnn.NoFeatures)
		return f.Slots, func(mask *graph.Node) *graph.Node { return f.Logits(mask) }
	})
}

// occludes has nothing to check in a model that is not additive, such as one with
// attention: its edges are masked one at a time.
func (s *subject) occludes(context.Context) error {
	b := engine.Of(s)
	if b.Hops == 0 {
		return gnn.ErrIgnoresMask
	} else if !b.Additive {
		return nil
	}
	var occluded *occlude.Occluded
	together, err := s.job.Device.Eval(func(t *device.Trace) []*graph.Node {
		occluded = occlude.New(t, b, explained)
		return []*graph.Node{occluded.Logits}
	})
	if err != nil {
		return err
	}
	var fields *field.Fields
	masked, err := s.job.Device.Compile(func(t *device.Trace) []*graph.Node {
		fields = field.New(t, b, explained, gnn.NoFeatures)
		return []*graph.Node{fields.Logits(t.Argument(device.Shape(fields.Slots, 1)))}
	})
	if err != nil {
		return err
	}
	defer masked.Close()
	var got, want []float32
	for i := range explained {
		rows := map[graphs.Edge]int{}
		for r, e := range occluded.Edges(i) {
			rows[e] = r
		}
		for slot, e := range fields.Edges(i) {
			mask := slices.Repeat([]float32{1}, fields.Slots)
			mask[slot] = 0
			argument := ops.Column(mask, fields.Slots, 1)
			alone, err := masked.Advance(nil, argument)
			if device.Free(argument); err != nil {
				return err
			}
			got = append(got, row(together[0], cmp.Or(rows[e], i))...) // row i is without a mask
			want = append(want, row(alone[0], i)...)
		}
	}
	return agree("logit", got, want)
}

func (s *subject) learns(ctx context.Context) error {
	trained, _, err := gnn.Training{Epochs: 30}.Refit(ctx, s.Model(), s.Graph(), s.job)
	if err != nil {
		return err
	}
	logits, err := s.predict(trained, s.Graph())
	if err != nil {
		return err
	}
	if before, after := s.loss(s.logits), s.loss(logits); !(after < 0.99*before) {
		return fmt.Errorf("it goes from %.4g to %.4g", before, after)
	}
	return nil
}

// loss is the mean cross-entropy, without dropout.
func (s *subject) loss(logits []float32) (mean float64) {
	for v, label := range s.Graph().Labels() {
		var row [classes]float64
		for class := range row {
			row[class] = float64(logits[v*classes+class])
		}
		mean += (floats.LogSumExp(row[:]) - row[label]) / nodes
	}
	return mean
}

func (s *subject) survivesSaving(context.Context) error {
	var file bytes.Buffer
	if err := s.Encode(&file); err != nil {
		return err
	}
	m, err := gnn.Decode(file.Bytes(), gnn.Known{Architecture: s.Model().Architecture()})
	if err != nil {
		return err
	}
	got, err := s.predict(m, s.Graph())
	if err != nil {
		return err
	}
	return agree("logit", got, s.logits)
}
