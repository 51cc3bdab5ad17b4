package attack

import (
	"math"
	"math/rand/v2"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"gonum.org/v1/gonum/blas/blas32"

	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/internal/seeded"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// The surrogate's settings, as published.
const (
	surrogateHidden   = 16
	surrogateRate     = 0.1
	surrogateMomentum = 0.9
)

// surrogateFeatures returns the features in units that suit the published rate. That
// was set for bags of words, whose rows are about 4 long: on much shorter ones the
// surrogate hardly learns, and on much longer ones it diverges.
func surrogateFeatures(features *graphs.Features) []float32 {
	const shortest, longest = 2, 8
	x := features.Dense()
	all := blas32.Vector{N: len(x), Inc: 1, Data: x}
	if length := blas32.Nrm2(all) / float32(math.Sqrt(float64(features.Rows()))); length > 0 {
		blas32.Scal(min(max(length, shortest), longest)/length, all)
	}
	return x
}

// newSurrogate draws the surrogate's two matrices from Glorot's range.
func newSurrogate(s Scene, random *rand.Rand) (weights []*tensors.Tensor) {
	features, classes := s.Model.Graph().Features().Width(), s.Model.Model().Classes()
	for _, dims := range [][]int{{features, surrogateHidden}, {surrogateHidden, classes}} {
		_, bound := gnn.Glorot(dims)
		weights = append(weights, tensors.FromFlatDataAndDimensions(seeded.Uniform(random, dims[0]*dims[1], bound), dims...))
	}
	return weights
}

// predict returns every node's class under the surrogate, trained from start, which it frees.
func (m Meta) predict(s Scene, matrix *tensors.Tensor, start []*tensors.Tensor, job device.Job) ([]int, error) {
	defer device.Free(start...)
	program, err := job.On().Compile(func(t *device.Trace) []*graph.Node {
		return []*graph.Node{m.logits(t, s, t.Argument(matrix.Shape()), t.Arguments(start))}
	})
	if err != nil {
		return nil, err
	}
	defer program.Close()
	out, err := program.Advance(nil, append([]*tensors.Tensor{matrix}, start...)...)
	if err != nil {
		return nil, err
	}
	return (&gnn.Prediction{Logits: out[0], Classes: s.Model.Model().Classes()}).Labels(), nil
}

// loss traces the targets' cross-entropy under the trained surrogate.
func (m Meta) loss(t *device.Trace, s Scene, matrix *graph.Node, start []*graph.Node) *graph.Node {
	return CE.of(t, s, m.logits(t, s, matrix, start))
}

// logits traces the trained surrogate Â Â X W1 W2, as [nodes, classes], where
// Â = D^-1/2 (A + I) D^-1/2 as in GCN, A is the matrix, and D has the row sums of A + I.
func (m Meta) logits(t *device.Trace, s Scene, matrix *graph.Node, start []*graph.Node) *graph.Node {
	g := s.Model.Graph()
	n, train := g.NumNodes(), g.Split().Train
	x := t.Floats(surrogateFeatures(g.Features()), n, g.Features().Width())
	norm := graph.Rsqrt(graph.OnePlus(graph.ReduceAndKeep(matrix, graph.ReduceSum, 1)))
	propagate := func(a, columns *graph.Node) *graph.Node {
		columns = graph.Mul(columns, norm)
		return graph.Mul(graph.Add(ops.TimesThin(a, columns), columns), norm)
	}
	transposed := matrix // a cleaned graph's is symmetric
	if !g.Reading().Cleans() {
		transposed = graph.Transpose(matrix, 0, 1)
	}

	rows, labels := make([]int32, len(train)), make([]int, len(train))
	for i, v := range train {
		rows[i], labels[i] = int32(v), g.Labels()[v]
	}
	// Training needs only z, its nodes' rows of Â Â X. Once is their rows of Â, transposed.
	pick := t.Indices(rows)
	withLoops := graph.Add(graph.Transpose(graph.Gather(matrix, pick), 0, 1), ops.OneHot(t, train, n, len(train)))
	once := graph.Mul(graph.Mul(withLoops, graph.Reshape(graph.Gather(norm, pick), 1, -1)), norm)
	z := graph.MatMul(graph.Transpose(propagate(transposed, once), 0, 1), x)
	w1, w2 := m.fit(z, graph.Transpose(ops.OneHot(t, labels, ops.Dim(start[1], 1), len(train)), 0, 1), start[0], start[1])

	return propagate(matrix, propagate(matrix, ops.TimesThin(x, graph.MatMul(w1, w2))))
}

// fit unrolls gradient descent with momentum on softmax(z W1 W2). Every step of
// W1 is zᵀ times a small matrix, so only the sum of those is carried, and a step
// costs training nodes² in place of training nodes x features.
func (m Meta) fit(z, oneHot, w1, w2 *graph.Node) (trained1, trained2 *graph.Node) {
	gram, hidden := graph.Einsum("af,bf->ab", z, z), graph.MatMul(z, w1)
	moved, velocity1, velocity2 := graph.ZerosLike(hidden), graph.ZerosLike(hidden), graph.ZerosLike(w2)
	for range m.Epochs {
		h := graph.Add(hidden, graph.MatMul(gram, moved))
		residual := graph.DivScalar(graph.Sub(graph.Softmax(graph.MatMul(h, w2)), oneHot), ops.Dim(z, 0))
		velocity1 = graph.Add(graph.MulScalar(velocity1, surrogateMomentum), graph.Einsum("ac,hc->ah", residual, w2))
		velocity2 = graph.Add(graph.MulScalar(velocity2, surrogateMomentum), graph.Einsum("ah,ac->hc", h, residual))
		moved, w2 = graph.Sub(moved, graph.MulScalar(velocity1, surrogateRate)), graph.Sub(w2, graph.MulScalar(velocity2, surrogateRate))
	}
	return graph.Add(w1, graph.Einsum("af,ah->fh", z, moved)), w2
}
