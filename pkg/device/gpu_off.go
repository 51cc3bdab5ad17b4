//go:build !xla

package device

import (
	"errors"

	"github.com/gomlx/compute"
)

var errNotLinked = errors.New("this program was built without XLA and CUDA: use the GPU kernel, or build with cgo and -tags xla")

func openXLA(string) (compute.Backend, error) { return nil, errNotLinked }
func openCUDA() (compute.Backend, error)      { return nil, errNotLinked }
