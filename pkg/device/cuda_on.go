//go:build cuda || xla

package device

import (
	"github.com/gomlx/compute"
	cudabackend "github.com/gomlx/compute-cuda"
)

func openCUDA() (_ compute.Backend, err error) {
	defer Recover(&err)
	return cudabackend.New("notf32")
}
