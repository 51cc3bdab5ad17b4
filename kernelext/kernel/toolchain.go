package kernel

import (
	"context"
	"debug/buildinfo"
	"fmt"
	"go/version"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// OldestGo is the first release that compiles cells.
const OldestGo = "go1.27"

// GoVersion returns the version of the Go on the PATH, if that is new enough. It fetches nothing.
func GoVersion(ctx context.Context) (string, error) {
	t, err := findToolchain(ctx, os.TempDir())
	return t.version, err
}

// toolchain is the user's Go, run in the library's folder.
type toolchain struct{ dir, root, version string }

// findToolchain downloads nothing. Where GOTOOLCHAIN or a go.mod names another
// release, the go command would fetch it; without a proxy it uses only one that it has.
func findToolchain(ctx context.Context, dir string) (toolchain, error) {
	cmd := exec.CommandContext(ctx, "go", "env", "GOVERSION", "GOROOT")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOWORK=off", "GOEXPERIMENT=", "GOPROXY=off")
	found, err := output(cmd)
	t := toolchain{dir: dir}
	t.version, t.root, _ = strings.Cut(found, "\n")
	if release, _, _ := strings.Cut(t.version, " "); err == nil && version.Compare(release, OldestGo) < 0 {
		err = fmt.Errorf("found %s", t.version)
	}
	if err != nil {
		return t, fmt.Errorf("kernel: cells are compiled, and need %s or later (https://go.dev/dl): %w", OldestGo, err)
	}
	return t, nil
}

// run runs the go command with cellEnv's settings for a backend, so that all builds share their work.
func (t toolchain) run(ctx context.Context, backend string, args ...string) error {
	_, err := output(t.command(ctx, backend, args...))
	return err
}

func (t toolchain) command(ctx context.Context, backend string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, filepath.Join(t.root, "bin", "go"), args...)
	cmd.Dir, cmd.Env = t.dir, append(os.Environ(), "GOWORK=off")
	env := cellEnv(backend)
	for _, name := range slices.Sorted(maps.Keys(env)) {
		cmd.Env = append(cmd.Env, name+"="+env[name])
	}
	return cmd
}

// cellEnv is how cells are built. Linking is most of a cell's time, so symbols
// are stripped, and XLA is linked only where it is used.
func cellEnv(backend string) map[string]string {
	tags, cgo := "gnnprobe_cell", "0"
	if backend != device.Go {
		tags, cgo = tags+",xla", "1"
	}
	return map[string]string{
		"GOEXPERIMENT": "simd",
		"GOFLAGS":      "-ldflags=-s -buildvcs=false -tags=" + tags,
		"CGO_ENABLED":  cgo,
		device.Env:     backend,
	}
}

// gopls gives completion and help. It needs its own versions of some modules,
// so it cannot be a tool in go.mod.
const gopls, goplsVersion = "golang.org/x/tools/gopls", "v0.25.0"

// installGopls needs no network if the folder has it already.
func (t toolchain) installGopls(ctx context.Context, dir string) error {
	built, err := buildinfo.ReadFile(filepath.Join(dir, "gopls"))
	if err == nil && built.Main.Version == goplsVersion && strings.HasPrefix(built.GoVersion, t.version) {
		return nil
	}
	cmd := t.command(ctx, device.Go, "install", gopls+"@"+goplsVersion)
	cmd.Env = append(cmd.Env, "GOBIN="+dir)
	_, err = output(cmd)
	return err
}

// output runs a command, and puts what it complained of into its error.
func output(cmd *exec.Cmd) (string, error) {
	var complaints strings.Builder
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		name := strings.Join(append([]string{filepath.Base(cmd.Path)}, cmd.Args[1:min(3, len(cmd.Args))]...), " ")
		return "", fmt.Errorf("%s: %s", name, strings.TrimSpace(err.Error()+"\n"+complaints.String()))
	}
	return strings.TrimSpace(string(out)), nil
}
