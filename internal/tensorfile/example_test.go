package tensorfile_test

import (
	"bytes"
	"fmt"

	"github.com/gnnprobe/gnnprobe/internal/tensorfile"
)

func ExampleEncode() {
	var (
		file        bytes.Buffer
		description string
	)
	_ = tensorfile.Encode(&file, map[string]tensorfile.Tensor{"bias": {Dims: []int{2}, Data: []float32{1, -1}}}, "a layer")
	tensors, _, _ := tensorfile.Decode(file.Bytes(), &description)
	fmt.Println(description, tensors["bias"].Data)
	// Output: a layer [1 -1]
}
