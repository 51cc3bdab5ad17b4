// Package device chooses a GoMLX backend and runs traced programs on it.
//
// The pure Go backend is always there. The build tag "cuda" adds that backend,
// and "xla", which needs cgo, adds both it and XLA. A backend that is not there
// is an error: nothing is downloaded, and no other backend takes its place.
package device

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/gobackend"
	"github.com/gomlx/compute/support/envutil"
	"github.com/gomlx/gomlx/core/graph"
	lru "github.com/hashicorp/golang-lru/v2"
)

// The names that Open accepts, beside "xla:" and the absolute path of a PJRT plugin.
const (
	Go      = "go"
	XLACPU  = "xla:cpu"
	XLACUDA = "xla:cuda"
	// CUDA is GoMLX's own experimental GPU backend, which needs no plugin.
	CUDA = "cuda"
	// GoFlat is the Go backend with the padded, scatter-based layouts that XLA
	// gets. It is slower than Go, and checks those layouts without a plugin.
	GoFlat = "go:flat"
)

// Env names the environment variable that holds the default backend.
const Env = "GNNPROBE_BACKEND"

// ErrUnavailable is wrapped by the error for a backend that cannot be opened.
var ErrUnavailable = errors.New("device: backend not available")

// Device is an open backend. It is safe for concurrent use.
type Device struct {
	name     string
	backend  compute.Backend
	workers  int
	compiled *lru.Cache[[sha256.Size]byte, *graph.Graph] // by the hash of a trace's text
}

// keptPrograms is the number of compilations that a device remembers. The
// garbage collector frees one that is forgotten, once no Program uses it.
const keptPrograms = 128

// Resolve returns name, or else the value of Env, or else Go.
func Resolve(name string) string { return cmp.Or(name, os.Getenv(Env), Go) }

// Open opens the backend that Resolve(name) names.
func Open(name string) (*Device, error) {
	d := &Device{name: Resolve(name), workers: 1}
	var err error
	d.compiled, _ = lru.New[[sha256.Size]byte, *graph.Graph](keptPrograms) // it fails only for a size under 1
	switch plugin, isXLA := strings.CutPrefix(d.name, "xla:"); {
	case d.name == Go || d.name == GoFlat:
		d.backend, err = serialGo()
		d.workers = runtime.GOMAXPROCS(0)
	case d.name == CUDA:
		d.backend, err = openCUDA()
	case isXLA && plugin != "":
		d.backend, err = openXLA(plugin)
	default:
		err = fmt.Errorf("the backends are %s, %s, %s, xla:/path/to/plugin.so and %s", Go, XLACPU, XLACUDA, CUDA)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %q: %w", ErrUnavailable, d.name, err)
	}
	return d, nil
}

// serialGo runs each program on one core. The operations here are too small to
// split, so the cores take whole programs instead: see Job.Each.
//
// The backend's arena is off, since it keeps the memory of the largest program.
var serialGo = sync.OnceValues(func() (compute.Backend, error) {
	// The backend would move every caller to the first core, where our workers, and all our
	// processes, would take turns. Only this variable stops it, and only New reads it.
	if _, chosen := os.LookupEnv(envutil.GoBackendPinWorkers); !chosen {
		if err := os.Setenv(envutil.GoBackendPinWorkers, "false"); err != nil {
			return nil, err
		}
		defer func() { _ = os.Unsetenv(envutil.GoBackendPinWorkers) }()
	}
	return gobackend.New("intra_call_parallelism=1,ops_sequential,creation_order,activation_arena=false,no_probe")
})

// RunsInGo reports whether g is being traced for the Go backend.
func RunsInGo(g *graph.Graph) bool {
	backend, _ := serialGo() // which is nil if it cannot be opened
	return g.Backend() == backend
}

// Describe returns the name of a backend as results state it.
func Describe(name string) string {
	switch {
	case !strings.HasPrefix(name, Go):
		return name
	case SIMD:
		return name + " (SIMD)"
	}
	return name + " (no SIMD)"
}

// String returns the device's name as results state it.
func (d *Device) String() string { return Describe(d.name) }

// Workers returns the number of programs worth running at once.
func (d *Device) Workers() int { return d.workers }

// FixedShapes reports whether compiling is dear and scattering cheap, as on
// XLA. Layouts then pad their indices to a few shapes, where they would
// otherwise fit the program to the graph's degrees.
func (d *Device) FixedShapes() bool { return d.name != Go }

// Accelerated reports whether the device is not one of the Go backend's. It
// then takes one large program at a time, and up to seconds to compile each.
func (d *Device) Accelerated() bool { return d.name != Go && d.name != GoFlat }
