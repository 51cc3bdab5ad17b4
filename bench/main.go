// Command bench times gnnprobe beside PyTorch, one after the other on the same
// cores, and prints Markdown tables. Run it with "make bench".
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/gnnprobe/gnnprobe/datasets"
	"github.com/gnnprobe/gnnprobe/internal/atomicfile"
	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/kernelext/tidy"
	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

var (
	dataSets = flag.String("data", "cora,pubmed", "data sets")
	kinds    = flag.String("models", "gcn", "models: gcn, gat, sage")
	networks = flag.String("networks", "nsfnet", "topologies, for RouteNet")
	attacked = flag.String("attacks", "cora,citeseer,pubmed", "data sets, for the attacks")
	repeats  = flag.Int("repeats", 3, "runs of each task, on either side; the median is shown")
)

func main() {
	flag.Parse()
	if os.Getenv(datasets.Env) == "" {
		log.Fatalf("set %s to a folder, so that both sides read the same files", datasets.Env)
	}
	dir := lab.Must(os.MkdirTemp("", "bench"))
	defer os.RemoveAll(dir)
	table := tidy.New("data", "model", "task", "peer", "peer (s)", "gnnprobe (s)", "times faster", "peer (MB)", "gnnprobe (MB)")
	for _, name := range list(*dataSets) {
		for _, kind := range list(*kinds) {
			compare(table, name, kind, dir)
		}
	}
	for _, name := range list(*networks) {
		compareNetworks(table, name, dir)
	}
	fmt.Printf("Backend %s, %d cores, median of %d.\n\n%s", lab.Job(0).Device, runtime.GOMAXPROCS(0), *repeats, table.Markdown())
	var attacks []*tidy.Table
	for _, name := range list(*attacked) {
		attacks = append(attacks, compareAttacks(name, dir))
	}
	if attacks != nil {
		fmt.Printf("\nAttacks, one run each.\n\n%s", tidy.Concat(attacks...).Markdown())
	}
}

// cost is a task's time, and its process's peak memory if it had one of its own.
type cost struct {
	seconds   float64
	megabytes any
}

func compare(table *tidy.Table, name, kind, dir string) {
	ctx, job := context.Background(), lab.Job(0)
	g, architecture := lab.Must(datasets.Load(ctx, name)), lab.Must(gnn.Options{Kind: kind}.Architecture())
	weights, masks := filepath.Join(dir, "weights.safetensors"), filepath.Join(dir, "masks.csv")
	peer := func(task string, more ...string) (own, whole cost) {
		return python(append([]string{"bench/peers.py", task, name, weights}, more...)...)
	}
	peerAlone := func(task string) cost { return median(func() cost { own, _ := peer(task); return own }) }
	row := func(task, peerName string, theirs, ours cost) {
		addRow(table, g.Name(), gnn.Name(architecture), task, peerName, theirs, ours)
	}

	var model *gnn.Model
	training := timed(func() (err error) {
		model, _, err = gnn.Training{}.Fit(ctx, architecture, g, job)
		return err
	})
	lab.Must(0, atomicfile.Write(weights, model.Encode))
	row("train", "PyG", peerAlone("train"), training)

	explaining := func(targets []int) cost {
		return timed(func() error {
			_, err := explain.GNNExplainer{TopK: 2}.Explain(ctx, lab.Must(model.On(g)), targets, job)
			return err
		})
	}
	stock, everyNode := peerAlone("stock"), explaining(nil)
	row("explain one node", "PyG", stock, explaining([]int{10}))
	row("explain every node", "PyG, extrapolated", cost{seconds: stock.seconds * float64(g.NumNodes())}, everyNode)
	row("explain every node", "batched PyTorch", peerAlone("batched"), everyNode)
	row("the same, as a command", "batched PyTorch",
		median(func() cost { _, whole := peer("batched", masks); return whole }),
		median(func() cost {
			_, whole := process("bin/gnnprobe", "explain", "--no-cache", "--data", name, "--weights", weights, "--top-k", "2", "--out", masks)
			return whole
		}))
}

func addRow(table *tidy.Table, data, model, task, peer string, theirs, ours cost) {
	table.Add(data, model, task, peer, digits(theirs.seconds), digits(ours.seconds), digits(theirs.seconds/ours.seconds), theirs.megabytes, ours.megabytes)
	log.Printf("%s, %s: timed %q against %s", data, model, task, peer)
}

func list(names string) []string {
	return strings.FieldsFunc(names, func(r rune) bool { return r == ',' })
}

func interpreter() string { return cmp.Or(os.Getenv("PYTHON"), "python3") }

// python returns the seconds that a script prints, and its whole cost.
func python(args ...string) (own, whole cost) {
	printed, whole := process(interpreter(), args...)
	lab.Must(fmt.Sscan(printed, &own.seconds))
	return own, whole
}

func timed(task func() error) cost {
	return median(func() cost {
		start := time.Now()
		lab.Must(0, task())
		return cost{seconds: time.Since(start).Seconds()}
	})
}

func median(measure func() cost) cost {
	costs := make([]cost, *repeats)
	for i := range costs {
		costs[i] = measure()
	}
	slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(a.seconds, b.seconds) })
	return costs[len(costs)/2]
}

// process returns what a program prints, and its whole cost.
func process(program string, args ...string) (string, cost) {
	cmd := exec.Command(program, args...)
	cmd.Stderr = os.Stderr
	// A child's peak starts from its parent's, so the parent's is reset first.
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0) // Linux only
	start := time.Now()
	printed := lab.Must(cmd.Output())
	peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10
	if runtime.GOOS == "darwin" { // in bytes there
		peak >>= 10
	}
	return string(printed), cost{time.Since(start).Seconds(), peak}
}

// digits keeps three significant digits.
func digits(x float64) string {
	return strconv.FormatFloat(lab.Must(strconv.ParseFloat(strconv.FormatFloat(x, 'e', 2, 64), 64)), 'f', -1, 64)
}
