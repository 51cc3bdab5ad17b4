package gnn

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/task"
)

// Prediction is a model's output for every node.
type Prediction struct {
	Logits  []float32 // [nodes, Classes], row-major
	Classes int
	Backend string
}

// Row returns a view of node v's logits.
func (p *Prediction) Row(v int) []float32 { return p.Logits[v*p.Classes:][:p.Classes:p.Classes] }

// Labels returns each node's most likely class.
func (p *Prediction) Labels() []int { return task.Predicted(p.Logits, p.Classes) }

// Margin returns the class's logit less the largest of the others.
func Margin(logits []float32, class int) float32 {
	rival := float32(math.Inf(-1))
	for c, z := range logits {
		if z > rival && c != class {
			rival = z
		}
	}
	return logits[class] - rival
}

// Labels says whose classes an explainer or an attacker works with.
type Labels string

// The sources of labels.
const (
	TrueLabels      Labels = "true"
	PredictedLabels Labels = "predicted"
)

const classPrefix = "class "

// Class is the source that gives every node the class of that name. It asks an explainer
// what speaks for that class, whichever the model predicts.
func Class(name string) Labels { return Labels(classPrefix + name) }

// Labels returns every node's class from the given source.
func (b *Binding) Labels(source Labels, job device.Job) ([]int, error) {
	switch source {
	case TrueLabels:
		return b.Graph().Labels(), nil
	case PredictedLabels:
		p, err := b.Predict(job)
		if err != nil {
			return nil, err
		}
		return p.Labels(), nil
	}
	class, err := b.ClassOf(source)
	return slices.Repeat([]int{class}, b.Graph().NumNodes()), err
}

// ClassOf returns the number of the class that a source from Class names.
func (b *Binding) ClassOf(source Labels) (int, error) {
	name, isClass := strings.CutPrefix(string(source), classPrefix)
	if !isClass {
		return 0, fmt.Errorf("gnn: unknown labels %q: use %s or %s", source, TrueLabels, PredictedLabels)
	}
	names := make([]string, b.model.Classes())
	for class := range names {
		names[class] = b.Graph().ClassName(class)
	}
	if class := slices.Index(names, name); class >= 0 {
		return class, nil
	}
	const mostListed = 20
	if len(names) > mostListed {
		names = append(names[:mostListed:mostListed], "...")
	}
	return 0, fmt.Errorf("gnn: the model has no class %q, only %q", name, names)
}
