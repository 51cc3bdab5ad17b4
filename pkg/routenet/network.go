package routenet

import (
	"fmt"
	"slices"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/layers/activation"

	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// The sizes of RouteNet, which NetXplain shares.
const (
	stateWidth   = 32
	readoutWidth = 256
	rounds       = 8
)

// Network is Weights inside a trace.
type Network struct {
	path, link gru
	readout    [3]struct {
		weight ops.Matrix
		bias   *graph.Node
	}
}

// gru has the weights of a reset gate, an update gate and a candidate.
type gru struct {
	input, state [3]ops.Matrix
	bias         [3]*graph.Node
}

var gateNames = [3]string{".reset", ".update", ".candidate"}

func newNetwork(weights map[string]*graph.Node) (n Network) {
	newGRU := func(name string) (g gru) {
		for i, gate := range gateNames {
			gate = name + gate
			g.input[i], g.state[i], g.bias[i] = ops.NewMatrix(weights[gate+".input"]), ops.NewMatrix(weights[gate+".state"]), weights[gate+".bias"]
		}
		return g
	}
	n.path, n.link = newGRU("path"), newGRU("link")
	for i := range n.readout {
		layer := fmt.Sprintf("readout.%d", i+1)
		n.readout[i].weight, n.readout[i].bias = ops.NewMatrix(weights[layer+".weight"]), weights[layer+".bias"]
	}
	return n
}

// step returns the GRU's next state, from its input x and its state h:
//
//	r, z = sigmoid(x W + h U + b);  c = tanh(x W + r (h U) + b);  next = h + z (c - h)
func (g gru) step(x, h *graph.Node) *graph.Node {
	input, own := ops.Times(x, g.input[:]...), ops.Times(h, g.state[:]...)
	gate := func(i int, kind activation.Type, own *graph.Node) *graph.Node {
		return activation.Apply(kind, graph.Add(graph.Add(input[i], own), g.bias[i]))
	}
	reset, update := gate(0, activation.TypeSigmoid, own[0]), gate(1, activation.TypeSigmoid, own[1])
	return graph.Add(h, graph.Mul(update, graph.Sub(gate(2, activation.TypeTanh, graph.Mul(reset, own[2])), h)))
}

// Propagate returns the paths' and the links' states after the rounds of message
// passing. In each, a GRU runs along every path over its links' states, and then
// every link takes the sum of what the paths' states were as they crossed it.
//
// A mask [pairs, 1], unless nil, scales a link's state as each path reads it.
func (n Network) Propagate(v View, mask *graph.Node) (paths, links *graph.Node) {
	start := func(feature *graph.Node) *graph.Node { return graph.GrowRight(feature, 1, stateWidth-1, 0) }
	paths, links = start(v.traffic), start(v.capacity)
	linkAt := v.byHop(v.linkOfPair)
	var masks []*graph.Node
	if mask != nil {
		masks = v.byHop(mask)
	}
	for range rounds {
		var finished []*graph.Node
		sums := graph.Zeros(paths.Graph(), device.Shape(ops.Dim(links, 0), stateWidth))
		for hop, rows := range v.hops {
			if rows < ops.Dim(paths, 0) {
				finished, paths = append(finished, ops.Rows(paths, rows, ops.Dim(paths, 0))), ops.Rows(paths, 0, rows)
			}
			read := graph.Gather(links, linkAt[hop])
			if mask != nil {
				read = graph.Mul(read, masks[hop])
			}
			paths = n.path.step(read, paths)
			sums = graph.ScatterSum(sums, linkAt[hop], paths, false, false)
		}
		slices.Reverse(finished)
		paths, links = graph.Concatenate(append([]*graph.Node{paths}, finished...), 0), n.link.step(sums, links)
	}
	return paths, links
}

// PairStates returns each pair's path state beside its link state.
func (v View) PairStates(paths, links *graph.Node) *graph.Node {
	var byHop []*graph.Node
	for _, rows := range v.hops {
		byHop = append(byHop, ops.Rows(paths, 0, rows))
	}
	return graph.Concatenate([]*graph.Node{graph.Concatenate(byHop, 0), graph.Gather(links, v.linkOfPair)}, 1)
}

// Readout takes each row to its outputs, through two hidden layers with SELU.
func (n Network) Readout(x *graph.Node) *graph.Node {
	for i, layer := range n.readout {
		if i > 0 {
			x = activation.Selu(x)
		}
		x = graph.Add(ops.Times(x, layer.weight)[0], layer.bias)
	}
	return x
}
