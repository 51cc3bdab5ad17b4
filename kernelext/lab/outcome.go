package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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
	model   Model
	method  attack.Method
	guides  []Masks
	threat  attack.Threat // without its masks
	seed    uint64
	victim  attack.Victim // nil for evasion
	victims int           // how many seeds of it

	// The keys are made once, since one for code outside the library is new each time.
	methodKey, victimKey func() (key, error)
}

// Attack is the method run on the model's test nodes with the true labels, and
// scored as evasion. On a graph without labels it is run on every node, with the
// predicted ones. attack.Rewire takes one set of masks, as does a Search that they
// steer. A method defined outside the library is run again in each cell.
func Attack(m Model, method attack.Method, masks ...Masks) Outcome {
	switch method.(type) {
	case attack.DICE, attack.PGD, attack.MinMax, attack.PRBCD, attack.GRBCD, attack.Meta:
		masks = nil // or tables would credit an explainer that had no part
	}
	return Outcome{
		model: m, method: method, methodKey: methodKey(method), guides: masks,
		seed: m.seed, victims: attack.DefaultVictims,
	}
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
	o.threat.Labels = labels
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

// threatKey gives a threat one key, whether or not its defaults are written out.
func (o Outcome) threatKey() (key, error) {
	threat := o.threat
	d, err := o.model.data.about.load(context.Background())
	if err != nil {
		return key{}, err
	}
	if d.Summary.Test > 0 { // so the graph has labels
		threat.Labels = cmp.Or(threat.Labels, gnn.TrueLabels)
	}
	// A limit to one action changes the default gamma, so the method counts as it was written.
	var asWritten any
	if _, ours := libraryPackage(o.method); ours && threat.Limits.Only != "" {
		asWritten = o.method
	}
	return keyOf("", []any{asWritten, threat.Targets == nil, threat.Limits.Controlled == nil, threat})()
}

func (o Outcome) checkGuides() error {
	if len(o.guides) > 1 {
		return errors.New("lab: an attack takes one set of masks at most")
	}
	if search, is := o.method.(attack.Search); is && len(o.guides) > 0 && search.Steering != attack.ByMasks {
		return errors.New("lab: this search would ignore its masks: leave them out, or set Steering to attack.ByMasks")
	}
	return nil
}

func (o Outcome) evasion() *step[*attack.Result] {
	inputs := []func() (key, error){o.methodKey, o.threatKey}
	for _, guide := range o.guides {
		inputs = append(inputs, guide.masks.key)
	}
	s := modelStep(o.model, "Attacking", o.seed, keyOf("pkg/attack", nil, inputs...),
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
		if err := o.checkGuides(); err != nil {
			return nil, err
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

// Load returns the flips and their damage.
func (o Outcome) Load(ctx context.Context) (*attack.Result, error) {
	if o.victim != nil {
		if o.victims < 1 || o.victims > mostVictims {
			return nil, fmt.Errorf("lab: poisoning takes 1 to %d victims, not %d", mostVictims, o.victims)
		}
		return use(ctx, o.model.data, o.poisoning())
	}
	if o.victims != attack.DefaultVictims {
		return nil, errors.New("lab: Victims is for poisoning: call Poison too")
	}
	return use(ctx, o.model.data, o.evasion())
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
	return Data{unedited: clean.unedited, about: clean.about, graph: &step[*graphs.Graph]{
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
