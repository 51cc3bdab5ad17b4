// Package ops has the tensor operations that models, explainers and attacks
// share, in the forms that are fast on every backend.
package ops

import (
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// Dim returns the length of x's axis. A negative axis counts from the last.
func Dim(x *graph.Node, axis int) int { return x.Shape().Dim(axis) }

// Rows returns rows from to to-1 of x.
func Rows(x *graph.Node, from, to int) *graph.Node {
	return graph.SliceAxis(x, 0, graph.AxisRange(from, to))
}

// Stacked returns the rows of all the parts.
func Stacked(parts ...*graph.Node) *graph.Node { return graph.Concatenate(parts, 0) }

// Copies returns x with each row repeated in its place, so that there are n in all.
func Copies(x *graph.Node, n int) *graph.Node {
	rows, width := Dim(x, 0), Dim(x, 1)
	if rows == n {
		return x
	}
	return graph.Reshape(graph.BroadcastToDims(graph.Reshape(x, rows, 1, width), rows, n/rows, width), n, width)
}

// ZeroPadded returns x, extended with zeros to n rows.
func ZeroPadded(x *graph.Node, n int) *graph.Node {
	if Dim(x, 0) == n {
		return x
	}
	return Stacked(x, filled(x, n-Dim(x, 0), 0))
}

func filled(like *graph.Node, rows int, value float64) *graph.Node {
	return graph.FillScalar(like.Graph(), device.Shape(rows, Dim(like, 1)), value)
}

// Repeat applies step to state for i = from to to-1, in one device call. Step
// gets i as a float32 scalar, and may use nodes made outside it.
func Repeat(from, to int, state []*graph.Node, step func(i *graph.Node, state []*graph.Node) []*graph.Node) []*graph.Node {
	g := state[0].Graph()
	// With an integer counter, XLA knows the number of steps and need not ask the GPU after each.
	loop := append([]*graph.Node{graph.Scalar(g, dtypes.Int32, from)}, state...)
	parameters := func() []*graph.Node {
		nodes := make([]*graph.Node, len(loop))
		for i, n := range loop {
			nodes[i] = graph.Parameter(g, g.UniqueName("state"), n.Shape())
		}
		return nodes
	}
	unfinished := graph.NewClosure(g, func(*graph.Graph) []*graph.Node {
		return []*graph.Node{graph.LessThan(parameters()[0], graph.Scalar(g, dtypes.Int32, to))}
	})
	body := graph.NewClosure(g, func(*graph.Graph) []*graph.Node {
		p := parameters()
		return append([]*graph.Node{graph.OnePlus(p[0])}, step(graph.ConvertDType(p[0], dtypes.Float32), p[1:])...)
	})
	if device.RunsInGo(g) {
		// In compute v0.1.47, hoisting work out of a loop corrupts the nodes that it
		// leaves behind. It spares a body that two loops share, even if one never runs.
		graph.While(unfinished, body, loop...)
	}
	return graph.While(unfinished, body, loop...)[1:]
}

// OneHot feeds labels as [classes, rows], with zeros for a negative label and
// for rows past the last label.
func OneHot(t *device.Trace, labels []int, classes, rows int) *graph.Node {
	data := make([]float32, classes*rows)
	for row, label := range labels {
		if label >= 0 {
			data[label*rows+row] = 1
		}
	}
	return t.Floats(data, classes, rows)
}

// CrossEntropy returns the summed loss of logits [rows, classes] against
// OneHot's labels. Classes come first in it because SIMD reduces a leading
// axis many times faster than a short trailing one.
func CrossEntropy(logits, oneHot *graph.Node) *graph.Node {
	z := graph.Transpose(logits, 0, 1)
	z = graph.Sub(z, graph.StopGradient(graph.ReduceAndKeep(z, graph.ReduceMax, 0)))
	logSum := graph.Log(graph.ReduceAndKeep(graph.Exp(z), graph.ReduceSum, 0))
	return graph.ReduceAllSum(graph.Mul(oneHot, graph.Sub(logSum, z)))
}

// Indicator returns 1 where condition holds, and 0 elsewhere.
func Indicator(condition *graph.Node) *graph.Node {
	return graph.ConvertDType(condition, dtypes.Float32)
}

// AtLeast returns 1 where x >= y, and 0 elsewhere. The Go backend subtracts faster than it compares.
// XLA must compare: it fuses a product into a subtraction without rounding it, and so misses equality.
func AtLeast(x, y *graph.Node) *graph.Node {
	if device.RunsInGo(x.Graph()) {
		return graph.OnePlus(graph.Sign(graph.MinScalar(graph.Sub(x, y), 0)))
	}
	return Indicator(graph.GreaterOrEqual(x, y))
}

// Random draws numbers inside a trace. Philox gives one stream on every backend.
type Random struct{ State *graph.Node }

// NewRandom starts a stream. The seed is fed, so it does not change the program.
func NewRandom(t *device.Trace, seed uint64) *Random {
	state, err := graph.RNGStateFromSeed(graph.RNGPhilox, int64(seed))
	if err != nil {
		panic(err)
	}
	return &Random{t.Feed(state)}
}

// Uniform returns numbers between 0 and 1, with 16 random bits each.
func (r *Random) Uniform(dims ...int) *graph.Node {
	var bits *graph.Node
	r.State, bits = graph.RNGBitGenerator(graph.RNGPhilox, r.State, shapes.Make(dtypes.Uint16, dims...))
	return graph.MulScalar(graph.AddScalar(graph.ConvertDType(bits, dtypes.Float32), 0.5), 1.0/(1<<16))
}

// Fork returns the stream for step i of a loop, where i is a float32 scalar.
// It changes Philox's key, so the steps' streams do not overlap.
func (r *Random) Fork(i *graph.Node) *Random {
	key := graph.ConvertDType(graph.OnePlus(i), dtypes.Uint64)
	return &Random{graph.Add(r.State, graph.Mul(key, graph.Const(i.Graph(), []uint64{1, 0, 0})))}
}
