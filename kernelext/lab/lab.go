// Package lab describes experiments as lazy steps whose results are kept on disk.
//
// GoNB runs each cell as a new process, and evaluates every top-level variable
// again. So a step only describes its work:
//
//	var (
//		cora  = lab.Dataset("cora")
//		gcn   = lab.Train(cora, gnn.GCN{Hidden: 16})
//		masks = lab.Explain(gcn, explain.GNNExplainer{TopK: 2})
//	)
//
// Its Get method computes it, or reads it from the store, under a key made of
// the data, the options, the seed, the backend and the code. Get panics on
// failure, which fails a cell loudly; Load returns the error. Results are
// shared within a process, and must not be changed.
package lab

import (
	"sync"
	"sync/atomic"

	"github.com/gnnprobe/gnnprobe/kernelext/internal/cell"
	"github.com/gnnprobe/gnnprobe/kernelext/store"
	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// Config says where a Lab computes, and where it keeps results.
type Config struct {
	// Backend is a name for device.Open.
	Backend string
	// Store may be nil, to keep nothing on disk.
	Store *store.Store
	// Progress, if not nil, starts a progress bar for a step.
	Progress func(label string) (report func(done, total int), finish func())
	// Warn, if not nil, is told once that the store cannot be written to. The
	// steps then run without it.
	Warn func(error)
}

// Lab runs steps. A notebook uses the one behind Dataset and Graph.
type Lab struct {
	config  Config
	device  func() (*device.Device, error)
	results sync.Map // from a key to its *slot
	used    journal
	// cutShort is set once an interrupted step has given its best so far. Anything
	// later may be made from that, so nothing more is stored.
	cutShort atomic.Bool
	warned   sync.Once
}

// New returns a lab. The backend is opened when a step first needs it.
func New(c Config) *Lab {
	c.Backend = device.Resolve(c.Backend)
	return &Lab{config: c, device: sync.OnceValues(func() (*device.Device, error) { return device.Open(c.Backend) })}
}

// Default returns the lab of a notebook, which takes its store from
// GNNPROBE_CACHE and its backend from GNNPROBE_BACKEND.
var Default = sync.OnceValue(func() *Lab {
	return New(Config{Store: Must(store.Default()), Progress: cell.Progress, Warn: cell.Warn})
})

// Job is Lab.Job in the default lab.
func Job(seed uint64) device.Job { return Must(Default().Job(seed)) }

// Job returns a job on the lab's backend, for calling pkg directly.
func (l *Lab) Job(seed uint64) (device.Job, error) {
	d, err := l.device()
	return device.Job{Device: d, Seed: seed}, err
}

// Must returns value, and fails the cell if err is not nil.
func Must[T any](value T, err error) T {
	cell.Must(err)
	return value
}

// Stored describes the results in the default store.
func Stored() []store.Entry { return Must(Default().config.Store.List()) }

// Clear empties the default store.
func Clear() { cell.Must(Default().config.Store.Clear()) }
