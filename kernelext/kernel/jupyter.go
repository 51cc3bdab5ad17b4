package kernel

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/gnnprobe/gnnprobe/datasets"
	"github.com/gnnprobe/gnnprobe/kernelext/store"
)

// App is a part of Jupyter, by its subcommand and the packages that provide it.
type App struct{ command, conda, pip string }

// The parts of Jupyter that gnnprobe uses.
var (
	Nbconvert = App{"nbconvert", "nbconvert-core", "nbconvert"}
	Lab       = App{"lab", "jupyterlab", "jupyterlab"}
)

// Command returns the command that runs the app. It uses the machine's Jupyter
// if that has the app, and otherwise a private one in the user's cache folder,
// which it makes on first use with micromamba, mamba, conda or Python's venv.
func (a App) Command(ctx context.Context, log io.Writer, args ...string) (*exec.Cmd, error) {
	program, err := a.Find(ctx)
	if err != nil {
		if err := a.create(ctx, log); err != nil {
			return nil, fmt.Errorf("kernel: jupyter %s is not installed, and making a private one failed; install %s yourself:\n%w", a.command, a.pip, err)
		}
		if program, err = a.Find(ctx); err != nil {
			return nil, err
		}
	}
	return withAbsolutePaths(exec.CommandContext(ctx, program, args...))
}

// Find returns the app's program: the machine's, or else the private one.
func (a App) Find(ctx context.Context) (string, error) {
	private, err := a.privateDir()
	if err != nil {
		return "", err
	}
	for _, name := range []string{"jupyter-" + a.command, filepath.Join(private, "bin", "jupyter-"+a.command)} {
		if program := exec.CommandContext(ctx, name, "--version"); program.Run() == nil {
			return program.Path, nil
		}
	}
	return "", fmt.Errorf("kernel: no jupyter-%s runs, on the PATH or in %s", a.command, private)
}

func (a App) privateDir() (string, error) {
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "gnnprobe", "jupyter-"+a.command), err
}

// withAbsolutePaths keeps the user's folders valid for cells, which run in their notebook's.
func withAbsolutePaths(cmd *exec.Cmd) (*exec.Cmd, error) {
	cmd.Env = os.Environ()
	for _, name := range []string{datasets.Env, store.Env, "JUPYTER_DATA_DIR"} {
		if dir := os.Getenv(name); dir != "" {
			absolute, err := filepath.Abs(dir)
			if err != nil {
				return nil, err
			}
			cmd.Env = append(cmd.Env, name+"="+absolute)
		}
	}
	return cmd, nil
}

func (a App) create(ctx context.Context, log io.Writer) (failures error) {
	dir, err := a.privateDir()
	if err != nil {
		return err
	}
	conda := []string{"create", "--yes", "--quiet", "--prefix", dir, "--override-channels", "--channel", "conda-forge", a.conda}
	for _, tool := range []string{"micromamba", "mamba", "conda", "python3"} {
		if _, err := exec.LookPath(tool); err != nil {
			failures = errors.Join(failures, err)
			continue
		}
		steps := []*exec.Cmd{exec.CommandContext(ctx, tool, conda...)}
		if tool == "python3" {
			steps = []*exec.Cmd{
				exec.CommandContext(ctx, tool, "-m", "venv", dir),
				exec.CommandContext(ctx, filepath.Join(dir, "bin", "python"), "-m", "pip", "install", "--quiet", a.pip),
			}
		}
		logf(log, "Installing %s with %s, in %s", a.pip, tool, dir)
		err := os.RemoveAll(dir) // what an earlier try left unfinished
		for _, step := range steps {
			if err == nil {
				_, err = output(step)
			}
		}
		if err == nil {
			return nil
		}
		failures = errors.Join(failures, err)
	}
	return failures
}
