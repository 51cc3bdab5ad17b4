//go:build !xla

package device

import (
	"errors"

	"github.com/gomlx/compute"
)

func openXLA(string) (compute.Backend, error) {
	return nil, errors.New("this program was built without XLA: use the GPU kernel, or build with cgo and -tags xla")
}
