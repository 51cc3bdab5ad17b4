package gnn

import (
	"math"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/engine"
)

// Params hands a layer its weights. Asking for a weight declares it, under the
// name that it has in a PyTorch state_dict.
type Params struct {
	pass   *engine.Pass
	prefix string
	batch  *batch // nil but in a training step of a model with a BatchNorm
}

// Init gives the range from which a weight of some shape is first drawn.
type Init func(dims []int) (low, high float64)

// Glorot is Glorot and Bengio's uniform range, from the last two axes.
func Glorot(dims []int) (low, high float64) {
	fans := 0
	for _, n := range dims[max(0, len(dims)-2):] {
		fans += n
	}
	bound := math.Sqrt(6 / float64(fans))
	return -bound, bound
}

// Zeros starts a weight at 0.
func Zeros([]int) (low, high float64) { return 0, 0 }

// Constant starts every number of a weight at value.
func Constant(value float64) Init {
	return func([]int) (low, high float64) { return value, value }
}

// FanIn is the range of torch.nn.Linear, for a layer with that many inputs.
func FanIn(inputs int) Init {
	bound := 1 / math.Sqrt(float64(inputs))
	return func([]int) (low, high float64) { return -bound, bound }
}

// In returns the weights whose names start with scope and a dot.
func (p Params) In(scope string) Params {
	p.prefix += scope + "."
	return p
}

// Weight returns a learned tensor.
func (p Params) Weight(name string, init Init, dims ...int) *graph.Node {
	return p.pass.Weight(p.spec(name, init, dims)).Node
}

// Buffer returns a tensor that is saved with the weights but is not learned, such
// as a running mean.
func (p Params) Buffer(name string, init Init, dims ...int) *graph.Node {
	spec := p.spec(name, init, dims)
	spec.Buffer = true
	return p.pass.Weight(spec).Node
}

func (p Params) spec(name string, init Init, dims []int) engine.WeightSpec {
	low, high := init(dims)
	return engine.WeightSpec{Name: p.prefix + name, Dims: dims, Low: low, High: high}
}

// Linear returns x Wᵀ, for the weight "name.weight" of shape [width, x.Width()].
func (p Params) Linear(name string, init Init, x Nodes, width int) Nodes {
	return p.In(name).times(init, x, width)
}

// times returns x Wᵀ, for the weight "weight".
func (p Params) times[R Rows[R]](init Init, x R, width int) R {
	p.pass.NoteWidth(width)
	spec := p.spec("weight", init, []int{width, x.Width()})
	if nodes, isNodes := any(x).(Nodes); isNodes {
		spec.OnInput = nodes.project != nil
		return any(nodes.times(p.pass.Weight(spec))).(R)
	}
	return x.Transform(width, p.pass.Weight(spec).Times)
}

// Bias adds the weight "name", of shape [x.Width()], to each row.
func (p Params) Bias[R Rows[R]](name string, init Init, x R) R {
	return byColumn(x, nil, p.Weight(name, init, x.Width()))
}

func (p Params) biasUnless[R Rows[R]](without bool, name string, init Init, x R) R {
	if without {
		return x
	}
	return p.Bias(name, init, x)
}
