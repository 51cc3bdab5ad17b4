package kernel

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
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
	for _, path := range append(filepath.SplitList(strings.TrimSuffix(file.Env["PATH"], inheritedPath)), file.Argv[0], filepath.Join(spec.Source, "go.mod")) {
		if _, err := os.Stat(path); err != nil {
			return spec, fmt.Errorf("kernel: a part of it is gone: %w", err)
		}
	}
	return spec, nil
}

// GoVersion returns the version of the Go on the PATH. It fetches nothing.
func GoVersion(ctx context.Context) (string, error) {
	return output(goCommand(ctx, os.TempDir(), map[string]string{"GOTOOLCHAIN": "local", "GOEXPERIMENT": ""}, "env", "GOVERSION"))
}
