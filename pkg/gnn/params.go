package gnn

import (
	"math"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/ops"
)

// Params hands a layer its weights. Asking for a weight declares it, under the
// name that it has in a PyTorch state_dict.
type Params struct {
	pass   *pass
	prefix string
	noBias bool // Bias does nothing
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

// FanIn is the range of torch.nn.Linear, for a layer with that many inputs.
func FanIn(inputs int) Init {
	bound := 1 / math.Sqrt(float64(inputs))
	return func([]int) (low, high float64) { return -bound, bound }
}

type weightSpec struct {
	name      string
	dims      []int
	low, high float64
	onInput   bool // a matrix that multiplies the input features
}

type parameter struct {
	name string
	node *graph.Node
}

// In returns the weights whose names start with scope and a dot.
func (p Params) In(scope string) Params {
	p.prefix += scope + "."
	return p
}

// Weight returns a learned tensor.
func (p Params) Weight(name string, init Init, dims ...int) *graph.Node {
	return p.declare(name, init, dims, false).node
}

func (p Params) declare(name string, init Init, dims []int, onInput bool) parameter {
	low, high := init(dims)
	return p.pass.weight(weightSpec{p.prefix + name, dims, low, high, onInput})
}

// Linear returns x Wᵀ, for the weight "name.weight" of shape [width, x.Width()].
func (p Params) Linear(name string, init Init, x Nodes, width int) Nodes {
	w := p.declare(name+".weight", init, []int{width, x.width}, x.project != nil)
	if x.project != nil {
		return x.project(w)
	}
	return x.times(w)
}

func (x Nodes) times(w parameter) Nodes {
	return x.Transform(ops.Dim(w.node, 0), func(rows *graph.Node) *graph.Node { return graph.Einsum("ni,oi->no", rows, w.node) })
}

// Bias adds the weight "name", of shape [x.Width()], to each row.
func (p Params) Bias(name string, init Init, x Nodes) Nodes {
	if p.noBias {
		return x
	}
	bias := p.Weight(name, init, x.width)
	return x.Map(func(rows *graph.Node) *graph.Node { return graph.Add(rows, graph.InsertAxes(bias, 0)) })
}
