package lab

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"

	"github.com/gnnprobe/gnnprobe/pkg/attack"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Outcome is an attack on a model, and its damage.
type Outcome struct {
	model  Model
	method attack.Method
	guides []Masks
	threat attack.Threat // without its masks
	seed   uint64
	victim attack.Victim // nil for evasion

	// The keys are made once, since one for code outside the library is new each time.
	methodKey, victimKey func() (key, error)
}

// Attack is the method run on the model's test nodes with the true labels, and
// scored as evasion. attack.Rewire takes one set of masks, as does a Search
// that they steer. A method defined
// outside the library is run again in each cell.
func Attack(m Model, method attack.Method, masks ...Masks) Outcome {
	return Outcome{model: m, method: method, guides: masks, threat: attack.Threat{Labels: gnn.TrueLabels}, seed: m.seed, methodKey: methodKey(method)}
}

// Seed returns the attack from another seed, on the same model.
func (o Outcome) Seed(seed int) Outcome {
	o.seed = uint64(seed)
	return o
}

// Targets returns the attack on other nodes.
func (o Outcome) Targets(nodes ...int) Outcome {
	o.threat.Targets = append([]int{}, nodes...)
	return o
}

// Labels returns the attack by someone who sees other labels.
func (o Outcome) Labels(labels gnn.Labels) Outcome {
	o.threat.Labels = cmp.Or(labels, gnn.TrueLabels)
	return o
}

// Limits returns the attack by someone who cannot make every flip.
func (o Outcome) Limits(limits attack.Limits) Outcome {
	o.threat.Limits, o.threat.Limits.Controlled = limits, slices.Clone(limits.Controlled)
	return o
}

// Under is Targets, Labels and Limits at once. It keeps the attack's own masks.
func (o Outcome) Under(threat attack.Threat) Outcome {
	o.threat.Targets = slices.Clone(threat.Targets)
	return o.Labels(threat.Labels).Limits(threat.Limits)
}

// Poison returns the same flips scored as poisoning, against a victim that is
// trained on the edited graph.
func (o Outcome) Poison(victim attack.Victim) Outcome {
	o.victim, o.victimKey = victim, methodKey(victim)
	if r, isNetwork := victim.(attack.Retrained); isNetwork {
		o.victimKey = keyOf("pkg/attack", r.Training.WithDefaults(), architectureKey(o.model.data, r.Architecture))
	}
	return o
}

func (o Outcome) evasion() *step[*attack.Result] {
	inputs := []func() (key, error){o.methodKey}
	for _, guide := range o.guides {
		inputs = append(inputs, guide.masks.key)
	}
	s := modelStep(o.model, "Attacking", o.seed, keyOf("pkg/attack", []any{o.threat.Targets == nil, o.threat.Limits.Controlled == nil, o.threat}, inputs...),
		func(ctx context.Context, b *gnn.Binding, job device.Job) (*attack.Result, error) {
			threat := o.threat
			if len(o.guides) > 0 {
				threat.Masks = o.guides[0].masks.get() // loaded by prepare
			}
			r, err := attack.Run(ctx, o.method, b, threat, job)
			if err == nil && r.Interrupted {
				o.model.data.Lab().cutShort.Store(true)
			}
			return r, err
		})
	loadModel := s.prepare
	s.prepare = func(ctx context.Context) (work[*attack.Result], error) {
		if len(o.guides) > 1 {
			return nil, errors.New("lab: an attack takes one set of masks at most")
		}
		for _, guide := range o.guides {
			if _, err := guide.masks.load(ctx); err != nil {
				return nil, err
			}
		}
		return loadModel(ctx)
	}
	return s
}

func (o Outcome) result() *step[*attack.Result] {
	attacked, data := o.evasion(), o.model.data
	if o.victim == nil {
		return attacked
	}
	return &step[*attack.Result]{
		lab: attacked.lab, label: "Poisoning " + gnn.Name(o.victim) + " on " + data.graph.label, seed: o.seed, stored: true,
		key: keyOf("", "poisoning", attacked.key, o.victimKey),
		prepare: func(ctx context.Context) (work[*attack.Result], error) {
			r, err := attacked.load(ctx)
			if err != nil {
				return nil, err
			}
			g, err := data.graph.load(ctx)
			return func(ctx context.Context, job device.Job) (*attack.Result, error) {
				return attack.Poison(ctx, r, g, o.victim, job)
			}, err
		},
	}
}

// Load returns the flips and their damage.
func (o Outcome) Load(ctx context.Context) (*attack.Result, error) {
	return use(ctx, o.model.data, o.result())
}

// Get returns the flips and their damage. If the cell is interrupted,
// attack.Search gives its best so far.
func (o Outcome) Get() *attack.Result {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	return Must(o.Load(ctx))
}

// Data returns the edited graph.
func (o Outcome) Data() Data {
	attacked, clean := o.evasion(), o.model.data
	return Data{about: clean.about, graph: &step[*graphs.Graph]{
		lab: attacked.lab, label: "edited " + clean.graph.label, seed: o.seed, key: keyOf("", "edited", attacked.key),
		prepare: func(ctx context.Context) (work[*graphs.Graph], error) {
			r, err := attacked.load(ctx)
			if err != nil {
				return nil, err
			}
			g, err := clean.graph.load(ctx)
			return func(context.Context, device.Job) (*graphs.Graph, error) { return g.Apply(r.Flips) }, err
		},
	}}
}

// Model returns the unchanged model on the edited graph.
func (o Outcome) Model() Model { return o.model.On(o.Data()) }
