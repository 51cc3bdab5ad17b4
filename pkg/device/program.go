package device

import (
	"crypto/sha256"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
)

// Recover turns a panic into *err when it is deferred. GoMLX reports a bad shape
// or a failed device call by panicking.
func Recover(err *error) {
	switch cause := recover().(type) {
	case nil:
	case runtime.Error:
		*err = fmt.Errorf("%w%s", cause, panicSite())
	case error:
		*err = cause
	default:
		*err = fmt.Errorf("%v", cause)
	}
}

// panicSite names the line of a runtime error, which may be in a user's layer.
func panicSite() string {
	callers := make([]uintptr, 16)
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers)])
	for frame, more := frames.Next(); more; frame, more = frames.Next() {
		if !strings.HasPrefix(frame.Function, "runtime.") {
			return fmt.Sprintf(" in %s, line %d", frame.Function, frame.Line)
		}
	}
	return ""
}

// Trace is a program being built. Host data enters it as run-time inputs, not
// as constants, so traces that differ only in their data share a compilation.
type Trace struct {
	Graph  *graph.Graph
	Device *Device
	// ForwardOnly promises that no gradient will be taken. The hooks for those cost a copy of a tensor.
	ForwardOnly bool

	inputs []*tensors.Tensor // nil for an Argument
}

func (t *Trace) input(shape shapes.Shape, value *tensors.Tensor) *graph.Node {
	t.inputs = append(t.inputs, value)
	return graph.Parameter(t.Graph, "in"+strconv.Itoa(len(t.inputs)), shape)
}

// Feed returns a node that holds value in every run.
func (t *Trace) Feed(value *tensors.Tensor) *graph.Node { return t.input(value.Shape(), value) }

// FeedAll is Feed for each of the values.
func (t *Trace) FeedAll(values []*tensors.Tensor) (nodes []*graph.Node) {
	for _, value := range values {
		nodes = append(nodes, t.Feed(value))
	}
	return nodes
}

// Floats returns a node that holds a copy of data, row-major, in every run.
func (t *Trace) Floats(data []float32, dims ...int) *graph.Node {
	return t.Feed(tensors.FromFlatDataAndDimensions(data, dims...))
}

// Indices returns rows as a column, the shape that Gather and Scatter take.
func (t *Trace) Indices(rows []int32) *graph.Node {
	return t.Feed(tensors.FromFlatDataAndDimensions(rows, len(rows), 1))
}

// Argument returns a node whose value each call of Program.Run gives.
func (t *Trace) Argument(shape shapes.Shape) *graph.Node { return t.input(shape, nil) }

// Arguments returns an Argument in the shape of each value.
func (t *Trace) Arguments(like []*tensors.Tensor) (nodes []*graph.Node) {
	for _, value := range like {
		nodes = append(nodes, t.Argument(value.Shape()))
	}
	return nodes
}

// Shape returns the shape of a float32 tensor.
func Shape(dims ...int) shapes.Shape { return shapes.Make(dtypes.Float32, dims...) }

// Writable returns a tensor of zeros that the host can fill again for each run. On the
// Go backend, a program then reads it without a copy.
func (d *Device) Writable(dims ...int) (*tensors.Tensor, error) {
	return tensors.FromShapeForBackend(d.backend, 0, Shape(dims...))
}

// Program is a compiled trace with its data. Run is safe for concurrent use.
type Program struct {
	graph  *graph.Graph
	shared bool
	inputs []*tensors.Tensor
}

// Compile traces build, which returns the program's outputs.
func (d *Device) Compile(build func(*Trace) []*graph.Node) (p *Program, err error) {
	defer Recover(&err)
	t := &Trace{Graph: graph.NewGraph(d.backend, "gnnprobe"), Device: d}
	outputs := build(t)
	p = &Program{graph: t.Graph, inputs: t.inputs, shared: d.FixedShapes() && printsWhole(t.Graph)}
	if !p.shared {
		return p, t.Graph.Compile(outputs...)
	}
	key := sha256.Sum256(fmt.Append(nil, t.Graph, outputs))
	if earlier, found := d.compiled.Get(key); found {
		t.Graph.Finalize()
		p.graph = earlier
		return p, nil
	}
	if err := t.Graph.Compile(outputs...); err != nil {
		return nil, err
	}
	d.compiled.Add(key, t.Graph)
	return p, nil
}

// printsWhole reports whether g's text identifies it. GoMLX forgets the values
// of large constants.
func printsWhole(g *graph.Graph) bool {
	return !slices.ContainsFunc(g.Nodes(), func(n *graph.Node) bool {
		return n.Type() == graph.NodeTypeConstant && n.ConstantValue() == nil
	})
}

// Run runs the program with a value for each Argument, in order. The outputs
// stay on the device until they are read.
func (p *Program) Run(arguments ...*tensors.Tensor) (outputs []*tensors.Tensor, err error) {
	defer Recover(&err)
	inputs := make([]any, len(p.inputs))
	for i, input := range p.inputs {
		if input == nil {
			input, arguments = arguments[0], arguments[1:]
		}
		// GoMLX checks a tensor outside its lock, which races with another core's
		// first use of it. This moves it under the lock, after which it is only read.
		if err := input.MaterializeOnDevice(p.graph.Backend(), true, 0); err != nil {
			return nil, err
		}
		inputs[i] = input
	}
	return p.graph.Run(inputs...), nil
}

// Close frees the program and its data.
func (p *Program) Close() {
	Free(p.inputs...)
	if !p.shared {
		p.graph.Finalize()
	}
}

// Eval compiles build, runs it once and returns its float32 outputs, row-major.
func (d *Device) Eval(build func(*Trace) []*graph.Node) ([][]float32, error) {
	p, err := d.Compile(build)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	outputs, err := p.Run()
	if err != nil {
		return nil, err
	}
	defer Free(outputs...)
	return Read(outputs...)
}

// Read copies float32 tensors to the host.
func Read(values ...*tensors.Tensor) (data [][]float32, err error) {
	data = make([][]float32, len(values))
	for i, value := range values {
		if data[i], err = tensors.CopyFlatData[float32](value); err != nil {
			return nil, err
		}
	}
	return data, nil
}

// Free releases tensors now. The garbage collector cannot see device memory,
// so a loop that leaves it to the collector grows.
func Free(values ...*tensors.Tensor) {
	for _, value := range values {
		if value != nil {
			_ = value.FinalizeAll() // a failed release leaves nothing to act on
		}
	}
}

// Advance runs a program whose last outputs are its next state. It frees the
// state that it replaces, and returns the other outputs.
func (p *Program) Advance(state []*tensors.Tensor, more ...*tensors.Tensor) ([][]float32, error) {
	outputs, err := p.Run(slices.Concat(state, more)...)
	if err != nil {
		return nil, err
	}
	Free(state...)
	others := outputs[:len(outputs)-len(state)]
	copy(state, outputs[len(others):])
	defer Free(others...)
	return Read(others...)
}
