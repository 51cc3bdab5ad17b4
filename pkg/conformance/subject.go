package conformance

import (
	"fmt"
	"math"
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// subject is an untrained model on a probe graph.
type subject struct {
	*gnn.Binding
	job    device.Job
	logits []float32
}

// newSubjects returns the model on the plain graph and on the awkward one.
func newSubjects(a gnn.Architecture, job device.Job) ([]*subject, error) {
	plain, err := newSubject(a, plainGraph(graphs.Reading{}), job)
	if err != nil { // a layer such as GINE cannot do without attributes
		var again error
		if plain, again = newSubject(a, plainGraph(graphs.Reading{Attributed: true}), job); again != nil {
			return nil, err
		}
	}
	awkward, err := newSubject(a, awkwardGraph(), job)
	return []*subject{plain, awkward}, err
}

func newSubject(a gnn.Architecture, d graphs.Data, job device.Job) (*subject, error) {
	g, err := graphs.New(d)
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
	return s, s.located(err)
}

// located says on which graph an error arose, unless it is the plain one.
func (s *subject) located(err error) error {
	if err == nil || !s.Graph().Directed() {
		return err
	}
	return fmt.Errorf("on a directed graph with weights, attributes, repeats and self-loops, %w", err)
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
	return agree("logit", out[0], want)
}

// magnitude returns the scale of some values' rounding errors, which is at least 1.
func magnitude(values []float32) float64 {
	return float64(max(1, slices.Max(values), -slices.Min(values)))
}

func agree(what string, got, want []float32) error {
	tolerance := 1e-4 * magnitude(want)
	for i, x := range want {
		if !(math.Abs(float64(got[i]-x)) <= tolerance) {
			return fmt.Errorf("a %s is %.4g one way and %.4g the other", what, got[i], x)
		}
	}
	return nil
}

// logitsAfter returns the logits on the graph that has really been edited.
func (s *subject) logitsAfter(flips graphs.Flips) ([]float32, error) {
	edited, err := s.Graph().Apply(flips)
	if err != nil {
		return nil, err
	}
	return s.predict(s.Model(), edited)
}

// row returns a view of one row of some logits.
func row(logits []float32, i int) []float32 { return logits[i*classes:][:classes] }
