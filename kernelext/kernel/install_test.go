package kernel

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
)

// mockPrograms leaves only the given shell scripts on the PATH, in the folder bin of what it returns.
func mockPrograms(t *testing.T, scripts map[string]string) (root string) {
	root = t.TempDir()
	bin := filepath.Join(root, "bin")
	fx.Must(0, os.Mkdir(bin, 0o700))
	t.Setenv("PATH", bin)
	t.Setenv("JUPYTER_DATA_DIR", t.TempDir())
	for name, script := range scripts {
		fx.Must(0, os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+script+"\n"), 0o700))
	}
	return root
}

// mockGo is a Go that builds anything, and fails to run the GPU's check or to fetch gopls.
func mockGo(version string) string {
	return `case $1 in
		env) echo ` + version + `; echo "${0%/bin/go}";;
		run) echo no plugin >&2; exit 1;;
		install) echo no network >&2; exit 1;;
	esac`
}

func TestAGPUIsFoundThroughItsDriver(t *testing.T) {
	if mockPrograms(t, nil); HasNVIDIAGPU(t.Context()) {
		t.Error("a GPU is found without a driver")
	}
	if mockPrograms(t, map[string]string{"nvidia-smi": "echo GPU 0: a mock"}); !HasNVIDIAGPU(t.Context()) {
		t.Error("the driver's GPU is not found")
	}
}

func TestWhatCannotBeSetUpIsAWarningUnlessAskedFor(t *testing.T) {
	mockPrograms(t, map[string]string{"nvidia-smi": "echo GPU 0: a mock", "go": mockGo("go1.27.0")})
	var log strings.Builder
	specs, err := Installer{Log: &log}.Install(t.Context())
	if err != nil || len(specs) != 1 || specs[0].Name != Name {
		t.Fatalf("got %v, %v", specs, err)
	}
	fx.Must(os.Stat(filepath.Join(specs[0].Dir, "kernel.json")))
	for _, want := range []string{"Warning: the GPU", "no plugin", "Warning: the kernel will have no completion", "no network"} {
		if !strings.Contains(log.String(), want) {
			t.Errorf("the log lacks %q:\n%s", want, &log)
		}
	}
	specs, err = Installer{Backend: "xla:cuda"}.Install(t.Context())
	if fx.Fails(t, err, "no plugin"); len(specs) != 1 {
		t.Errorf("got %v", specs)
	}
}

func TestTheKernelUsesTheUsersOwnGo(t *testing.T) {
	root := mockPrograms(t, map[string]string{"go": mockGo("go1.27.1")})
	spec := fx.Must(Installer{}.Install(t.Context()))[0]
	if text := string(fx.Must(os.ReadFile(filepath.Join(spec.Dir, "kernel.json")))); !strings.Contains(text, root+"/bin") {
		t.Errorf("got %s", text)
	}
	mockPrograms(t, map[string]string{"go": mockGo("go1.26.4")})
	_, err := Installer{}.Install(t.Context())
	fx.Fails(t, err, "need go1.27 or later")
}

func TestASourceThatGoNBCannotTakeIsRefused(t *testing.T) {
	mockPrograms(t, map[string]string{"go": mockGo("go1.27.1")})
	t.Setenv("JUPYTER_DATA_DIR", filepath.Join(t.TempDir(), "a,b"))
	t.Chdir(t.TempDir()) // outside a checkout, the source is unpacked beside the kernels
	_, err := Installer{}.Install(t.Context())
	fx.Fails(t, err, "a,b", "comma")
}
