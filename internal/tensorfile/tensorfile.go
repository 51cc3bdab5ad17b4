// Package tensorfile writes float32 safetensors, with a JSON description under
// the metadata key "gnnprobe". It reads those, and the files of torch.save.
package tensorfile

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/gomlx/compute/dtypes/bfloat16"
	"github.com/gomlx/compute/dtypes/float16"
	"github.com/nlpodyssey/safetensors"
)

const metadataKey = "gnnprobe"

// Tensor is a row-major array.
type Tensor struct {
	Dims []int
	Data []float32
}

// Encode writes the tensors and their description.
func Encode(w io.Writer, tensors map[string]Tensor, description any) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // raw JSON must stay as it is, since it may have a checksum
	if err := encoder.Encode(description); err != nil {
		return err
	}
	views := map[string]safetensors.TensorView{}
	for name, tensor := range tensors {
		dims := make([]uint64, len(tensor.Dims))
		for i, n := range tensor.Dims {
			dims[i] = uint64(n)
		}
		data, err := binary.Append(nil, binary.LittleEndian, tensor.Data)
		if err != nil {
			return err
		}
		if views[name], err = safetensors.NewTensorView(safetensors.F32, dims, data); err != nil {
			return err
		}
	}
	return safetensors.SerializeToWriter(views, map[string]string{metadataKey: strings.TrimSpace(text.String())}, w)
}

type floatFormat struct {
	size int
	read func([]byte) float32
}

// floatFormats are little-endian, under their names in safetensors.
var floatFormats = map[string]floatFormat{
	"F64":  {8, func(b []byte) float32 { return float32(math.Float64frombits(binary.LittleEndian.Uint64(b))) }},
	"F32":  {4, func(b []byte) float32 { return math.Float32frombits(binary.LittleEndian.Uint32(b)) }},
	"F16":  {2, func(b []byte) float32 { return float16.FromBits(binary.LittleEndian.Uint16(b)).Float32() }},
	"BF16": {2, func(b []byte) float32 { return bfloat16.FromBits(binary.LittleEndian.Uint16(b)).Float32() }},
}

func notFloat(name, kind string) error {
	return fmt.Errorf("weight %s is %s, but only floating-point weights are read", name, kind)
}

// Decode returns the tensors, and fills in description if the file has one.
func Decode(data []byte, description any) (tensors map[string]Tensor, described bool, _ error) {
	if isTorchFile(data) {
		tensors, err := decodeTorch(data)
		return tensors, false, err
	}
	file, err := safetensors.Deserialize(data)
	if err != nil {
		return nil, false, fmt.Errorf("the file is cut short, damaged, or neither safetensors nor from torch.save: %w", err)
	}
	tensors = map[string]Tensor{}
	for _, named := range file.Tensors() {
		view := named.TensorView
		format, isFloat := floatFormats[view.DType().String()]
		if !isFloat {
			return nil, false, notFloat(named.Name, view.DType().String())
		}
		tensor := Tensor{Data: make([]float32, len(view.Data())/format.size)}
		for _, n := range view.Shape() {
			tensor.Dims = append(tensor.Dims, int(n))
		}
		for i := range tensor.Data {
			tensor.Data[i] = format.read(view.Data()[i*format.size:])
		}
		tensors[named.Name] = tensor
	}
	_, header, err := safetensors.ReadMetadata(data)
	text, described := header.Metadata()[metadataKey]
	if described {
		if err := json.Unmarshal([]byte(text), description); err != nil {
			return nil, false, fmt.Errorf("the file's metadata is damaged: %w", err)
		}
	}
	return tensors, described, err
}
