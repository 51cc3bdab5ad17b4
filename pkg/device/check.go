package device

import (
	"fmt"
	"math"
	"slices"

	"github.com/gomlx/gomlx/core/graph"
)

// Check runs a small program, and fails unless the answer is right. A GPU's
// backend can open without the libraries that it needs later, so the program
// has a matrix product, for cuBLAS or Triton, and a logarithm, for libdevice.
func (d *Device) Check() error {
	const (
		side  = 128             // XLA turns a tiny product into plain loops
		entry = 1 + 1.0/(1<<12) // which TF32 would round to 1
	)
	out, err := d.Eval(func(t *Trace) []*graph.Node {
		x := t.Floats(slices.Repeat([]float32{entry}, side*side), side, side)
		return []*graph.Node{graph.Log(graph.MatMul(x, x))}
	})
	if err != nil {
		return fmt.Errorf("device: %s cannot run a small program: %w", d, err)
	}
	want := math.Log(side * entry * entry)
	for _, got := range out[0] {
		if !(math.Abs(float64(got)-want) < 1e-4) {
			return fmt.Errorf("device: %s computes %v in place of %.6f", d, got, want)
		}
	}
	return nil
}
