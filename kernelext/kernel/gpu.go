package kernel

import (
	"context"
	"os/exec"
	"strings"
	"time"
)

// HasNVIDIAGPU reports whether nvidia-smi lists a GPU.
func HasNVIDIAGPU(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	list, err := output(exec.CommandContext(ctx, "nvidia-smi", "--list-gpus"))
	return err == nil && strings.Contains(list, "GPU")
}

// registerGPU first checks the backend in a program that is built as cells will
// be, so that a kernel is registered only if it works.
func (in Installer) registerGPU(ctx context.Context, tools toolchain, backend string) (Spec, error) {
	const limit = 30 * time.Minute // go-xla's download has no time-out of its own
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	logf(in.Log, "Checking %s, and fetching its plugin if it is missing", backend)
	cmd := tools.command(limited, backend, "run", "./internal/xlasetup")
	cmd.WaitDelay = time.Second
	if _, err := output(cmd); err != nil {
		return Spec{}, err
	}
	return in.register(ctx, tools, GPUName, backend)
}
