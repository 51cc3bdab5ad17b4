package routenet

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/gnnprobe/gnnprobe/internal/seeded"
	"github.com/gnnprobe/gnnprobe/internal/tensorfile"
	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// Weights are those of the message passing and of one readout.
type Weights map[string]tensorfile.Tensor

// Kind says what a network reads out.
type Kind string

// The kinds: a delay for each path, or a mask's weight for each pair.
const (
	OfPaths Kind = "RouteNet"
	OfPairs Kind = "NetXplain"
)

// ForkOutputs is the width of the one readout that gives more than a number: see netxplain.Slopes.
const ForkOutputs = 4

// NewWeights draws weights that keep the variance of their input, with zero biases.
func NewWeights(kind Kind, outputs int, seed uint64) Weights {
	w := Weights{}
	add := func(name string, inputs, outputs int, gain float64) {
		w[name] = tensorfile.Tensor{Dims: []int{inputs, outputs}, Data: seeded.Uniform(seeded.Rand(seed, name), inputs*outputs, gain*math.Sqrt(3/float64(inputs)))}
	}
	for _, gate := range gateNames {
		// A link sums some ten paths, which would saturate its gates at the usual gain.
		for gru, gain := range map[string]float64{"path": 1, "link": 0.15} {
			add(gru+gate+".input", stateWidth, stateWidth, gain)
			add(gru+gate+".state", stateWidth, stateWidth, 1)
			add(gru+gate+".bias", 1, stateWidth, 0)
		}
	}
	widths := []int{map[Kind]int{OfPaths: stateWidth, OfPairs: 2 * stateWidth}[kind], readoutWidth, readoutWidth, outputs}
	for i, gain := range []float64{1, 1, 0.1} {
		add(fmt.Sprintf("readout.%d.weight", i+1), widths[i], widths[i+1], gain)
		add(fmt.Sprintf("readout.%d.bias", i+1), 1, widths[i+1], 0)
	}
	return w
}

func (w Weights) names() []string { return slices.Sorted(maps.Keys(w)) }

func (w Weights) tensors() (values []*tensors.Tensor) {
	for _, name := range w.names() {
		values = append(values, tensors.FromFlatDataAndDimensions(w[name].Data, w[name].Dims...))
	}
	return values
}

// named pairs the names with nodes in the order of tensors.
func (w Weights) named(nodes []*graph.Node) Network {
	n := map[string]*graph.Node{}
	for i, name := range w.names() {
		n[name] = nodes[i]
	}
	return newNetwork(n)
}

// Feed puts the weights into a trace.
func (w Weights) Feed(t *device.Trace) Network { return w.named(t.FeedAll(w.tensors())) }

// Checksum returns a SHA-256 of the weights.
func (w Weights) Checksum() string {
	hash := sha256.New()
	for _, name := range w.names() {
		_ = binary.Write(hash, binary.LittleEndian, w[name].Data) // fixed-size values into a hash cannot fail
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

type fileInfo struct {
	Format int  `json:"format"`
	Name   Kind `json:"name"`
}

const formatVersion = 1

// Encode writes the weights as safetensors.
func (w Weights) Encode(out io.Writer, kind Kind) error {
	return tensorfile.Encode(out, w, fileInfo{formatVersion, kind})
}

// DecodeWeights reads what Encode wrote for that kind.
func DecodeWeights(data []byte, kind Kind) (Weights, error) {
	var info fileInfo
	w, _, err := tensorfile.Decode(data, &info)
	switch {
	case err != nil:
		return nil, fmt.Errorf("routenet: %w", err)
	case info.Name != kind:
		return nil, fmt.Errorf("routenet: the weights are not gnnprobe's %s, but %q", kind, info.Name)
	case info.Format > formatVersion:
		return nil, fmt.Errorf("routenet: the file has format %d, and needs a newer gnnprobe", info.Format)
	}
	outputs := 1
	if kind == OfPairs && len(w["readout.3.bias"].Data) == ForkOutputs {
		outputs = ForkOutputs
	}
	for name, like := range NewWeights(kind, outputs, 0) {
		if !slices.Equal(w[name].Dims, like.Dims) {
			return nil, fmt.Errorf("routenet: weight %s has shape %v, not %v", name, w[name].Dims, like.Dims)
		}
	}
	return w, nil
}

// MustDecode is DecodeWeights for an embedded file.
func MustDecode(data []byte, kind Kind) Weights {
	w, err := DecodeWeights(data, kind)
	if err != nil {
		panic(err)
	}
	return w
}
