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

// prepareXLA checks the backend in a program that is built as cells will be, so
// that a kernel is registered only if it works.
func (in Installer) prepareXLA(ctx context.Context) error {
	const limit = 30 * time.Minute // go-xla's download has no time-out of its own
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	logf(in.Log, "Checking %s, and fetching its plugin if it is missing", in.Backend)
	cmd := goCommand(ctx, in.Source, cellEnv(in.Backend), "run", "./internal/xlasetup")
	cmd.WaitDelay = time.Second
	_, err := output(cmd)
	return err
}
