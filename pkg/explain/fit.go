package explain

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gomlx/gomlx/core/autodiff"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/internal/seeded"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// fitting trains an explainer's own network with Adam, on fixed batches of nodes.
type fitting struct {
	start   []*tensors.Tensor
	batches [][]int
	epochs  int
	rate    float64
	// size gives the number of edges that the network scores for a node.
	size func(node int) int
	// loss traces a piece's part of its batch's loss. Step counts the steps so
	// far, and schedule is what the function of that name gives for the epoch.
	loss     func(t *device.Trace, p piece, network []*graph.Node, step, schedule *graph.Node) *graph.Node
	schedule func(epoch int) float64
}

// checkSample refuses to train on nodes whose edges, which all stay in memory,
// would not fit the budget.
func checkSample(nodes []int, size func(node int) int, memory int) error {
	const edgeBytes = 160
	edges := 0
	for _, v := range nodes {
		edges += size(v)
	}
	if edges*edgeBytes > memory {
		return fmt.Errorf("explain: training on %d nodes with %d edges around them needs about %d MB, "+
			"over the memory budget of %d MB: train on fewer nodes",
			len(nodes), edges, edges*edgeBytes>>20, memory>>20)
	}
	return nil
}

// piece is the nodes from first onwards of a batch. Around hubs a whole batch
// would need gigabytes, so its gradient is added up from pieces.
type piece struct {
	nodes            []int
	first, batchSize int
}

func cutUp(batch []int, sizeOf func(node int) int) (pieces []piece) {
	const mostEdges = 1 << 16
	first, edges := 0, 0
	for i, v := range batch {
		size := sizeOf(v)
		if edges += size; edges > mostEdges && i > first {
			pieces, first, edges = append(pieces, piece{batch[first:i], first, len(batch)}), i, size
		}
	}
	return append(pieces, piece{batch[first:], first, len(batch)})
}

func (f fitting) run(ctx context.Context, random *rand.Rand, job device.Job) ([]gnn.Tensor, error) {
	state := ops.StartAdam(f.start)
	adam := len(state)
	for _, w := range f.start {
		state = append(state, tensors.FromFlatDataAndDimensions(make([]float32, w.Size()), w.Shape().Dimensions...))
	}
	defer func() { device.Free(state...) }()
	programs := make([][]*device.Program, len(f.batches))
	for b, batch := range f.batches {
		for _, p := range cutUp(batch, f.size) {
			program, err := job.On().Compile(func(t *device.Trace) []*graph.Node {
				arguments := t.Arguments(state)
				return f.trace(t, p, ops.Unflatten(arguments[:adam]), arguments[adam:])
			})
			if err != nil {
				return nil, err
			}
			defer program.Close()
			programs[b] = append(programs[b], program)
		}
	}
	for epoch := range f.epochs {
		for i, b := range random.Perm(len(programs)) {
			for _, program := range programs[b] {
				if err := ctx.Err(); err != nil {
					return nil, err
				}
				step, schedule := float32(epoch*len(programs)+i), float32(f.schedule(epoch))
				if _, err := program.Advance(state, tensors.FromScalar(step), tensors.FromScalar(schedule)); err != nil {
					return nil, err
				}
			}
		}
		job.Report(epoch+1, f.epochs)
	}
	return readNetwork(ops.Optimised(state[:adam]))
}

// trace adds a piece's gradients to the sums. A batch's last piece takes the step.
func (f fitting) trace(t *device.Trace, p piece, states []ops.AdamState, sums []*graph.Node) []*graph.Node {
	step, schedule := t.Argument(device.Shape()), t.Argument(device.Shape())
	for k, gradient := range autodiff.Gradient(f.loss(t, p, ops.Values(states), step, schedule), ops.Values(states)...) {
		if sums[k] = graph.Add(sums[k], gradient); p.first+len(p.nodes) == p.batchSize {
			states[k], sums[k] = states[k].Step(sums[k], step, f.rate), graph.ZerosLike(gradient)
		}
	}
	return append(ops.Flatten(states), sums...)
}

func readNetwork(values []*tensors.Tensor) ([]gnn.Tensor, error) {
	data, err := device.Read(values...)
	if err != nil {
		return nil, err
	}
	network := make([]gnn.Tensor, len(values))
	for i, value := range values {
		if slices.ContainsFunc(data[i], func(x float32) bool { return math.IsNaN(float64(x)) }) {
			return nil, errors.New("explain: the explainer's training diverged: lower its rate")
		}
		network[i] = gnn.Tensor{Dims: value.Shape().Dimensions, Data: data[i]}
	}
	return network, nil
}

func feed(t *device.Trace, network []gnn.Tensor) (weights []*graph.Node) {
	for _, w := range network {
		weights = append(weights, t.Floats(w.Data, w.Dims...))
	}
	return weights
}

// drawWeights draws a matrix as torch.nn.Linear does, for a layer with that many inputs.
func drawWeights(random *rand.Rand, inputs, rows, columns int) *tensors.Tensor {
	return tensors.FromFlatDataAndDimensions(seeded.Uniform(random, rows*columns, 1/math.Sqrt(float64(inputs))), rows, columns)
}

// sampleLinked draws up to n of the nodes that have edges into them.
func sampleLinked(g *graphs.Graph, n int, random *rand.Rand) (nodes []int) {
	for v := range seeded.Shuffled(random, g.NumNodes()) {
		if g.Degree(v) > 0 {
			if nodes = append(nodes, v); len(nodes) == n {
				break
			}
		}
	}
	return nodes
}
