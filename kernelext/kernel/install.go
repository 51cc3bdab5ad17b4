// Package kernel sets up Jupyter for gnnprobe: it installs a GoNB kernel whose
// cells need no imports, finds or makes a Jupyter, and turns notebooks into reports.
package kernel

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/gnnprobe/gnnprobe/internal/atomicfile"
	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// The kernels' names in Jupyter.
const (
	Name    = "gnnprobe"
	GPUName = "gnnprobe-gpu"
)

// Parts of a kernel's specification that Installed reads back.
const (
	sourceFlag    = "-go_work="
	inheritedPath = string(filepath.ListSeparator) + "${PATH}"
)

// Installer registers kernels. The zero value works.
type Installer struct {
	// Source is the checkout that cells use, so that edits to it take effect. The
	// default is the one around the working directory, or else a copy of the
	// source that this program was built from.
	Source string
	// Backend, if set, adds the GPU kernel with that backend. The default is
	// xla:cuda where there is an NVIDIA GPU.
	Backend string
	// Log gets a line for each stage.
	Log io.Writer
}

// Spec is an installed kernel.
type Spec struct {
	Name    string `json:"name"`
	Dir     string `json:"dir"`
	Source  string `json:"source"`
	Backend string `json:"backend"`
}

// Install builds GoNB and goimports, and registers the CPU kernel and any GPU
// kernel for this user. If the second fails, the first stays and is returned.
func (in Installer) Install(ctx context.Context) (specs []Spec, err error) {
	if in.Source, err = findSource(in.Source); err != nil {
		return nil, err
	}
	goroot, err := output(goCommand(ctx, in.Source, nil, "env", "GOROOT"))
	if err != nil {
		return nil, fmt.Errorf("kernel: cells are compiled, so Go must be installed (https://go.dev/dl): %w", err)
	}
	cpu, err := in.register(ctx, Name, "Go (gnnprobe)", device.Go, goroot)
	if err != nil {
		return nil, err
	}
	if in.Backend == "" && HasNVIDIAGPU(ctx) {
		in.Backend = device.XLACUDA
	}
	if in.Backend == "" || in.Backend == device.Go {
		return []Spec{cpu}, nil
	}
	var gpu Spec
	if err = in.prepareXLA(ctx); err == nil {
		gpu, err = in.register(ctx, GPUName, "Go (gnnprobe, "+in.Backend+")", in.Backend, goroot)
	}
	if err != nil {
		return []Spec{cpu}, fmt.Errorf("kernel: the CPU kernel is installed, but not the one for %s (--backend go skips it): %w", in.Backend, err)
	}
	return []Spec{cpu, gpu}, nil
}

func (in Installer) register(ctx context.Context, name, title, backend, goroot string) (Spec, error) {
	data, err := jupyterData()
	if err != nil {
		return Spec{}, err
	}
	spec := Spec{name, filepath.Join(data, "kernels", name), in.Source, backend}
	env := cellEnv(backend)
	logf(in.Log, "Building the kernel %s, and the library for its cells", name)
	if _, err := output(goCommand(ctx, in.Source, nil, "build", "-ldflags=-s", "-o", spec.Dir+string(filepath.Separator), "tool")); err != nil {
		return spec, err
	}
	if _, err := output(goCommand(ctx, in.Source, env, "build", "./kernelext/...")); err != nil {
		return spec, err
	}
	// GoNB runs "go get" before each cell, which must not wait for a network.
	env["GOPROXY"], env["GOTOOLCHAIN"] = "off", "local"
	env["PATH"] = spec.Dir + string(filepath.ListSeparator) + filepath.Join(goroot, "bin") + inheritedPath
	return spec, atomicfile.Write(filepath.Join(spec.Dir, "kernel.json"), func(w io.Writer) error {
		out := json.NewEncoder(w)
		out.SetIndent("", "  ")
		return out.Encode(map[string]any{
			"argv":         []string{filepath.Join(spec.Dir, "gonb"), "--kernel", "{connection_file}", sourceFlag + in.Source},
			"display_name": title, "language": "go", "interrupt_mode": "message", "env": env,
		})
	})
}

// cellEnv is how cells are built. Linking is most of a cell's time, so symbols
// are stripped, and XLA is linked only where it is used.
func cellEnv(backend string) map[string]string {
	env := map[string]string{"GOEXPERIMENT": "simd", "GOFLAGS": "-ldflags=-s -buildvcs=false", "CGO_ENABLED": "0", device.Env: backend}
	if backend != device.Go {
		env["GOFLAGS"], env["CGO_ENABLED"] = env["GOFLAGS"]+" -tags=xla", "1"
	}
	return env
}

// goCommand runs the Go that this program was built with, which go fetches if need be.
func goCommand(ctx context.Context, dir string, env map[string]string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "go", args...)
	version, _, _ := strings.Cut(strings.Fields(runtime.Version())[0], "-")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOTOOLCHAIN="+version, "GOWORK=off", "GOEXPERIMENT=simd")
	for _, name := range slices.Sorted(maps.Keys(env)) {
		cmd.Env = append(cmd.Env, name+"="+env[name])
	}
	return cmd
}

// output runs a command, and puts what it complained of into its error.
func output(cmd *exec.Cmd) (string, error) {
	var complaints strings.Builder
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", strings.Join(cmd.Args[:min(3, len(cmd.Args))], " "), err, strings.TrimSpace(complaints.String()))
	}
	return strings.TrimSpace(string(out)), nil
}

func logf(w io.Writer, format string, args ...any) {
	if w != nil {
		fmt.Fprintf(w, format+"\n", args...)
	}
}

// jupyterData returns the folder that Jupyter's documentation gives for a user's kernels.
func jupyterData() (string, error) {
	if dir := os.Getenv("JUPYTER_DATA_DIR"); dir != "" {
		return filepath.Abs(dir)
	}
	home, err := os.UserHomeDir()
	if runtime.GOOS == "darwin" {
		return filepath.Join(home, "Library", "Jupyter"), err
	}
	return filepath.Join(cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share")), "jupyter"), err
}
