//go:build xla

package device

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/gomlx/compute"
	"github.com/gomlx/go-xla/compute/xla"
)

func openXLA(plugin string) (compute.Backend, error) {
	backend, err := newXLA(plugin)
	// go-xla logs why it cannot load a plugin that it has found, and then closes a nil handle.
	if _, crashed := errors.AsType[runtime.Error](err); crashed {
		err = errors.New("the plugin is there but cannot be loaded, for the reason that is logged above")
	}
	if err != nil {
		return nil, fmt.Errorf("docs/backends.md says how to install its PJRT plugin: %w", err)
	}
	return backend, nil
}

func newXLA(plugin string) (_ compute.Backend, err error) {
	defer Recover(&err)
	// TF32 keeps ten bits of mantissa, too few to agree with PyG.
	return xla.New(plugin + ",tf32=false")
}
