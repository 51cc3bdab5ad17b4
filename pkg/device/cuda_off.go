//go:build !cuda && !xla

package device

import (
	"errors"

	"github.com/gomlx/compute"
)

func openCUDA() (compute.Backend, error) {
	return nil, errors.New("this program was built without it: use the GPU kernel, or build with -tags cuda")
}
