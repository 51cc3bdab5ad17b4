package pyg

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/gnnprobe/gnnprobe/internal/tensorfile"
)

// Read returns the network of an export, which must be as it was written. If
// the model was retrained since, its weights are new and it has no probes.
func Read(s Sealed, weights map[string]tensorfile.Tensor, retrained bool) (*Network, error) {
	r, err := s.open()
	if err != nil {
		return nil, err
	}
	if retrained {
		r.Probes = nil
	} else if err := r.checkWeights(weights); err != nil {
		return nil, err
	}
	n, err := translate(r, weights)
	if err != nil || retrained {
		return n, err
	}
	n.checksum, n.arrays.features = s.Checksum, r.KnownNodes == 0
	n.arrays.weight, n.arrays.attributes = len(r.Columns.Weight) > 0, len(r.Columns.Attributes) > 0
	return n, n.checkProbeSizes()
}

// translator builds a Network from a recording, one recorded step at a time.
type translator struct {
	*Network
	recording *recording
	values    []value        // of the recorded steps so far
	endings   map[int]ending // by the step that applies one
	numbers   int            // in one row of the computed steps so far
	rounds    int

	step   recordedStep   // the present one
	params map[string]any // its arguments, by name
}

type ending struct {
	Ending
	logits int
}

// refusal is how a translator's methods fail: they panic with one.
type refusal struct{ error }

func translate(r *recording, weights map[string]tensorfile.Tensor) (_ *Network, err error) {
	defer func() {
		if caught := recover(); caught != nil {
			refused, ours := caught.(refusal)
			if !ours {
				panic(caught)
			}
			err = refused.error
		}
	}()
	t := &translator{recording: r, endings: map[int]ending{}, Network: &Network{
		Name: printable(r.Name), Directed: r.Directed, Weights: maps.Clone(weights), Probes: r.Probes,
	}}
	t.Features = max(r.KnownNodes, t.widthOf(r.Columns.Features), 1)
	if t.Features > maxFeatures {
		return nil, fmt.Errorf("the model has %d features, over the limit of %d", t.Features, maxFeatures)
	}
	for i, step := range r.Steps {
		t.step = step
		v := t.translateStep()
		if v.kind == onNodes {
			t.Steps[v.step].Recorded = append(t.Steps[v.step].Recorded, i)
		}
		t.values = append(t.values, v)
	}
	t.finish(t.values[len(t.values)-1])
	return t.Network, nil
}

func (t *translator) translateStep() value {
	op, found := table[plainName(t.step.Op)]
	if !found {
		t.refuse("is not supported: docs/pyg.md lists what is")
	}
	t.bind(op.params)
	v := op.translate(t)
	v.isBool = t.step.Type == "bool"
	if v.hasRows() && !slices.Equal(v.shape, t.recordedShape()) {
		t.refuse("has the shape %v in PyG, but gnnprobe reads it as %v", t.step.Shape, v.shape)
	}
	return v
}

// plainName gives one name to add, add_ and __add__.
func plainName(op string) string { return strings.Trim(op, "_") }

// finish takes a last softmax or sigmoid off, since explainers and attacks work on logits.
func (t *translator) finish(output value) {
	if output.kind != onNodes || output.shape[0] != rows || len(output.shape) > 2 {
		t.refuse("is the model's output, which must have the shape [nodes, classes] or [nodes], not %v", t.step.Shape)
	}
	t.Flat = len(output.shape) == 1
	if e, found := t.endings[output.step]; found {
		output.step, t.Ending = e.logits, e.Ending
	}
	t.prune(output.step)
}

// prune leaves the steps that the logits depend on. Only those say what the model reads of a graph.
func (n *Network) prune(logits int) {
	needed := make([]bool, logits+1)
	needed[logits] = true
	for i, step := range slices.Backward(n.Steps[:len(needed)]) {
		for _, in := range step.Inputs {
			needed[in] = needed[in] || needed[i]
		}
	}
	var kept []Step
	places := make([]int, len(needed))
	for i, step := range n.Steps[:len(needed)] {
		if !needed[i] {
			continue
		}
		for k, in := range step.Inputs {
			step.Inputs[k] = places[in]
		}
		places[i], kept = len(kept), append(kept, step)
		if _, reads := step.Op.(EdgeAttributes); reads {
			n.Attributes = step.Width
		}
	}
	n.Steps = kept
}

// source names the present step for the user.
func (t *translator) source() string {
	return printable(t.step.At + ": " + plainName(t.step.Op))
}

// refuse ends the translation. The text continues a sentence that starts with the present step.
func (t *translator) refuse(format string, args ...any) {
	panic(refusal{errors.New(t.source() + " " + printable(fmt.Sprintf(format, args...)))})
}

func (t *translator) refuseMixing() {
	t.refuse("mixes the rows of different nodes or edges other than by message passing, which is not supported")
}

// printable keeps a file's text to one short line.
func printable(text string) string {
	return fmt.Sprintf("%.300s", strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return '?'
		}
		return r
	}, text))
}

// emit adds a step, and returns its value.
func (t *translator) emit(op Op, kind kind, s shape, inputs ...value) value {
	step := Step{Op: op, OnEdges: kind == onEdges, Width: s.width(), Source: t.source()}
	for _, in := range inputs {
		step.Inputs = append(step.Inputs, in.step)
	}
	switch op.(type) {
	case Features, Dropout, Scale: // wide features may stay sparse through these
	default:
		t.numbers += step.Width
	}
	if t.numbers > maxNumbers || len(t.Steps) >= 2*maxSteps || len(s) > maxRank || step.Width < 1 {
		t.refuse("makes the model too large: its steps may have %d numbers for each node or edge", maxNumbers)
	}
	t.Steps = append(t.Steps, step)
	return value{kind: kind, shape: s, step: len(t.Steps) - 1}
}

// passMessages counts rounds of message passing.
func (t *translator) passMessages(rounds int) {
	if rounds < 1 || rounds > maxRounds-t.rounds {
		t.refuse("passes messages %d times, but a model may do so 1 to %d times in all", rounds, maxRounds)
	}
	t.rounds += rounds
}
