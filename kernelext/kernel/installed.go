package kernel

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// Installed returns the kernel of that name, if all that its cells need is still there.
func Installed(name string) (Spec, error) {
	data, err := jupyterData()
	if err != nil {
		return Spec{}, err
	}
	spec := Spec{Name: name, Dir: filepath.Join(data, "kernels", name)}
	text, err := os.ReadFile(filepath.Join(spec.Dir, "kernel.json"))
	if err != nil {
		return spec, err
	}
	var file struct {
		Argv []string
		Env  map[string]string
	}
	if err := json.Unmarshal(text, &file); err != nil || len(file.Argv) == 0 {
		return spec, fmt.Errorf("kernel: the kernel.json in %s is damaged", spec.Dir)
	}
	spec.Source, spec.Backend = strings.TrimPrefix(file.Argv[len(file.Argv)-1], sourceFlag), file.Env[device.Env]
	folders := filepath.SplitList(strings.TrimSuffix(file.Env["PATH"], inheritedPath))
	for _, path := range append(folders, filepath.Join(spec.Dir, "relay"), filepath.Join(spec.Source, "go.mod")) {
		if _, err := os.Stat(path); err != nil {
			return spec, fmt.Errorf("kernel: a part of it is gone: %w", err)
		}
	}
	return spec, nil
}

// kernelFor returns the name of the installed kernel that runs on a backend.
func kernelFor(backend string) (string, error) {
	for _, name := range []string{Name, GPUName} {
		if spec, err := Installed(name); err == nil && spec.Backend == backend {
			return name, nil
		}
	}
	return "", fmt.Errorf("kernel: no kernel is installed for the backend %q: run gnnprobe kernel install --backend %[1]s", backend)
}

// Gopls returns the program that gives the kernel's completion and help, if it is there.
func (s Spec) Gopls() (string, error) { return exec.LookPath(filepath.Join(s.Dir, goplsDir, "gopls")) }
