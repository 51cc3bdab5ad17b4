// Package kernel sets up Jupyter for gnnprobe: it installs a GoNB kernel whose
// cells need no imports, finds or makes a Jupyter, and turns notebooks into reports.
package kernel

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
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
	sourceFlag    = "-source="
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
	// Log gets a line for each stage, and the warnings.
	Log io.Writer
}

// Spec is an installed kernel.
type Spec struct {
	Name    string `json:"name"`
	Dir     string `json:"dir"`
	Source  string `json:"source"`
	Backend string `json:"backend"`
}

// Install registers the CPU kernel and any GPU kernel for this user. A GPU that
// cannot be set up is a warning, unless Backend asked for it; either way the
// CPU kernel stays and is returned.
func (in Installer) Install(ctx context.Context) (specs []Spec, err error) {
	if in.Source, err = findSource(in.Source); err != nil {
		return nil, err
	}
	if strings.Contains(in.Source, ",") { // GoNB would split its -go_work flag there
		return nil, fmt.Errorf("kernel: cells cannot import from %s, since its path has a comma: move or rename the folder", in.Source)
	}
	tools, err := findToolchain(ctx, in.Source)
	if err != nil {
		return nil, err
	}
	// Cells run offline, and gopls reads every package, the tests' too.
	logf(in.Log, "Fetching the modules")
	if err := tools.run(ctx, device.Go, "mod", "download"); err != nil {
		return nil, err
	}
	cpu, err := in.register(ctx, tools, Name, device.Go)
	if err != nil {
		return nil, err
	}
	backend := in.Backend
	if backend == "" && HasNVIDIAGPU(ctx) {
		backend = device.XLACUDA
	}
	if backend == "" || backend == device.Go {
		return []Spec{cpu}, nil
	}
	gpu, err := in.registerGPU(ctx, tools, backend)
	switch {
	case err == nil:
		return []Spec{cpu, gpu}, nil
	case in.Backend != "" || ctx.Err() != nil:
		return []Spec{cpu}, fmt.Errorf("kernel: the CPU kernel is installed, but not the one for %s: %w", backend, err)
	}
	logf(in.Log, "Warning: the GPU could not be set up, so only the CPU kernel is installed (--backend go skips the try): %v", err)
	return []Spec{cpu}, nil
}

func (in Installer) register(ctx context.Context, tools toolchain, name, backend string) (Spec, error) {
	data, err := jupyterData()
	if err != nil {
		return Spec{}, err
	}
	spec := Spec{Name: name, Dir: filepath.Join(data, "kernels", name), Source: in.Source, Backend: backend}
	logf(in.Log, "Building the kernel %s and the library, which takes a few minutes the first time", name)
	if err := tools.run(ctx, device.Go, "build", "-o", spec.Dir+string(filepath.Separator), "tool", "./internal/relay"); err != nil {
		return spec, err
	}
	if err := tools.run(ctx, backend, "build", "./kernelext/..."); err != nil {
		return spec, err
	}
	logf(in.Log, "Building gopls, for completion and help")
	if err := tools.installGopls(ctx, filepath.Join(spec.Dir, goplsDir)); err != nil {
		logf(in.Log, "Warning: the kernel will have no completion and help: %v", err)
	}
	return spec, cmp.Or(ctx.Err(), spec.write(tools))
}

// goplsDir keeps gopls off the kernel's PATH, so that a report can run without it.
const goplsDir = "completion"

// write saves the file by which Jupyter finds and starts the kernel.
func (s Spec) write(tools toolchain) error {
	title := "Go (gnnprobe)"
	if s.Backend != device.Go {
		title = "Go (gnnprobe, " + s.Backend + ")"
	}
	env := cellEnv(s.Backend)
	env["GOPROXY"], env["GOTOOLCHAIN"] = "off", "local" // so that no cell waits for a network
	env["PATH"] = s.Dir + string(filepath.ListSeparator) + filepath.Join(tools.root, "bin") + inheritedPath
	text, err := json.MarshalIndent(map[string]any{
		"argv": []string{
			filepath.Join(s.Dir, "relay"), "-kernel", "{connection_file}",
			"-gopls=" + filepath.Join(s.Dir, goplsDir), sourceFlag + s.Source,
		},
		"display_name":   title,
		"language":       "go",
		"interrupt_mode": "message",
		"env":            env,
	}, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(filepath.Join(s.Dir, "kernel.json"), text)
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
