package device

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"

	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/core/autodiff"
	"github.com/gomlx/gomlx/core/graph"
)

// Inspect runs build for what it finds out while tracing. Nothing is compiled or run.
func Inspect(build func(*Trace) []*graph.Node) (err error) {
	defer Recover(&err)
	d := Job{}.On()
	t := &Trace{Graph: graph.NewGraph(d.backend, "inspection"), Device: d}
	defer t.Graph.Finalize()
	build(t)
	return nil
}

// Fingerprint returns a hash of the computation that build traces: its
// operations, its constants, its gradient and the data fed to it. Nothing is
// compiled or run.
func Fingerprint(build func(*Trace) []*graph.Node) (sum string, err error) {
	defer Recover(&err)
	hash := sha256.New()
	d := Job{}.On()
	t := &Trace{Graph: graph.NewGraph(recordingBackend{d.backend, hash}, "fingerprint"), Device: d}
	defer t.Graph.Finalize()
	outputs := build(t)
	// A computation without a gradient can still be run, so it has a fingerprint too.
	gradients, noGradient := traceGradients(t.Graph, outputs)
	hash.Write(fmt.Append(nil, t.Graph, outputs, gradients, noGradient != nil))
	for _, input := range t.inputs {
		if input == nil {
			continue
		}
		if err := input.ConstBytes(func(data []byte) { hash.Write(data) }); err != nil {
			return "", err
		}
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}

// traceGradients differentiates the outputs by every input. A custom gradient is
// a Go function, which leaves no mark on the graph until then.
func traceGradients(g *graph.Graph, outputs []*graph.Node) (gradients []*graph.Node, err error) {
	defer Recover(&err)
	var inputs []*graph.Node
	for _, node := range g.Nodes() {
		if node.Type() == graph.NodeTypeParameter && node.DType().IsFloat() {
			inputs = append(inputs, node)
		}
	}
	for _, output := range outputs {
		if output.DType().IsFloat() {
			gradients = append(gradients, autodiff.Gradient(graph.ReduceAllSum(output), inputs...)...)
		}
	}
	return gradients, nil
}

// A graph's text leaves out constants of 32 numbers or more, so these three
// types write them down on their way to the backend.
type (
	recordingBackend struct {
		compute.Backend
		record io.Writer
	}
	recordingBuilder struct {
		compute.Builder
		record io.Writer
	}
	recordingFunction struct {
		compute.Function
		record io.Writer
	}
)

func (b recordingBackend) Builder(name string) compute.Builder {
	return recordingBuilder{b.Backend.Builder(name), b.record}
}

func (b recordingBuilder) Main() compute.Function {
	return recordingFunction{b.Builder.Main(), b.record}
}

func (f recordingFunction) Constant(flat any, dims ...int) (compute.Value, error) {
	if _, err := fmt.Fprintln(f.record, flat); err != nil {
		return nil, err
	}
	return f.Function.Constant(flat, dims...)
}
