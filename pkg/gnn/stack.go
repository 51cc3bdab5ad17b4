package gnn

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// Architecture is a model without its weights.
type Architecture interface {
	// Forward returns a logit for each class, from the input features x.
	Forward(p Params, g Layout, x Nodes, classes int) Nodes
}

// Stack is a model made of one kind of layer, with dropout before each layer
// and an activation between them. Its weights are named conv1, conv2 and so on.
type Stack struct {
	// Name is shown in tables. The default is "custom".
	Name  string
	Layer Layer
	// Last, if not nil, takes the place of Layer at the output.
	Last Layer
	// Depth is the number of layers. The default is 2.
	Depth int
	// Hidden is the width between layers. The default is 16.
	Hidden int
	// Dropout defaults to 0.5. Write new(0.0) for none.
	Dropout *float64
	// Activation defaults to ReLU.
	Activation Activation
	// Prefix takes the place of "conv" in the weights' names.
	Prefix string
}

// WithDefaults returns s with every default written out.
func (s Stack) WithDefaults() Stack {
	s.Name, s.Depth, s.Hidden = cmp.Or(s.Name, "custom"), cmp.Or(s.Depth, 2), cmp.Or(s.Hidden, 16)
	s.Dropout, s.Activation = cmp.Or(s.Dropout, new(0.5)), cmp.Or(s.Activation, ReLU)
	if s.Last == nil {
		s.Last = s.Layer
	}
	return s
}

// Forward implements Architecture.
func (s Stack) Forward(p Params, g Layout, x Nodes, classes int) Nodes {
	s = s.WithDefaults()
	if s.Layer == nil || s.Depth < 1 || s.Hidden < 1 {
		panic(fmt.Errorf("gnn: %s needs a layer, and a positive depth and width; it has depth %d and width %d",
			s.Name, s.Depth, s.Hidden))
	}
	for i := range s.Depth - 1 {
		x = s.Layer(p.In(s.layerName(i)), g, x.Dropout(*s.Dropout), s.Hidden).Map(s.Activation.Apply)
	}
	return s.Last(p.In(s.layerName(s.Depth-1)), g, x.Dropout(*s.Dropout), classes)
}

// layerName names a layer, counted from 0.
func (s Stack) layerName(i int) string { return cmp.Or(s.Prefix, "conv") + strconv.Itoa(i+1) }

func (s Stack) String() string { return s.WithDefaults().Name }

// Name returns what tables call an architecture, an explainer or an attack: its
// String, or else its type's name.
func Name(method any) string {
	if named, ok := method.(fmt.Stringer); ok {
		return named.String()
	}
	return strings.TrimPrefix(fmt.Sprintf("%T", method), "main.")
}
