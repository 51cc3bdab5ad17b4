//go:build xla

package device

import (
	"fmt"

	"github.com/gomlx/compute"
	cudabackend "github.com/gomlx/compute-cuda"
	"github.com/gomlx/go-xla/compute/xla"
)

func openXLA(plugin string) (backend compute.Backend, err error) {
	defer Recover(&err)
	// TF32 keeps ten bits of mantissa, too few to agree with PyG.
	if backend, err = xla.New(plugin + ",tf32=false"); err != nil {
		return nil, fmt.Errorf("docs/backends.md says how to install its PJRT plugin: %w", err)
	}
	return backend, nil
}

func openCUDA() (backend compute.Backend, err error) {
	defer Recover(&err)
	return cudabackend.New("notf32")
}
