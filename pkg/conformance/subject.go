package conformance

import (
	"fmt"
	"math"
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/seeded"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// The probe graph's sizes, and its awkward nodes.
const (
	nodes, features, classes = 24, 7, 3
	hub, blank, isolated     = 0, 5, nodes - 1
)

// subject is an untrained model on the probe graph.
type subject struct {
	*gnn.Binding
	job    device.Job
	logits []float32
}

func newSubject(a gnn.Architecture, job device.Job) (*subject, error) {
	g, err := probeGraph()
	if err != nil {
		return nil, err
	}
	m, err := gnn.Untrained(a, g, gnn.Raw, job.Seed)
	if err != nil {
		return nil, err
	}
	s := &subject{job: job}
	if s.Binding, err = m.On(g); err != nil {
		return nil, err
	}
	s.logits, err = s.predict(m, g)
	return s, err
}

// probeGraph is a path with a hub beside it, so that some fields are small.
func probeGraph() (_ *graphs.Graph, err error) {
	d := graphs.Data{Name: "probe", Nodes: nodes}
	random, rows := seeded.Rand(0, "probe"), make([][]float32, nodes)
	for v := range nodes {
		d.Labels, d.Split.Train = append(d.Labels, v*classes/nodes), append(d.Split.Train, v)
		rows[v] = seeded.Uniform(random, features, 0.5)
		rows[v][d.Labels[v]]++
		if v != hub && v != isolated {
			d.Links = append(d.Links, graphs.Link{U: v - 1, V: v})
		}
		if v > hub+1 && v < nodes/2 && v%2 == 0 {
			d.Links = append(d.Links, graphs.Link{U: hub, V: v})
		}
	}
	clear(rows[blank])
	if d.Features, err = graphs.DenseFeatures(rows); err != nil {
		return nil, err
	}
	return graphs.New(d)
}

func (s *subject) predict(m *gnn.Model, g *graphs.Graph) ([]float32, error) {
	b, err := m.On(g)
	if err != nil {
		return nil, err
	}
	p, err := b.Predict(s.job)
	if err != nil {
		return nil, err
	}
	return p.Logits, nil
}

// matches traces some logits, which may end in padding, and compares them with want.
func (s *subject) matches(want []float32, trace func(*device.Trace) *graph.Node) error {
	out, err := s.job.Device.Eval(func(t *device.Trace) []*graph.Node { return []*graph.Node{trace(t)} })
	if err != nil {
		return err
	}
	return agree(out[0], want)
}

func agree(got, want []float32) error {
	tolerance := 1e-4 * math.Max(1, float64(max(slices.Max(want), -slices.Min(want))))
	for i, x := range want {
		if !(math.Abs(float64(got[i]-x)) <= tolerance) {
			return fmt.Errorf("a logit is %.4g one way and %.4g the other", got[i], x)
		}
	}
	return nil
}
