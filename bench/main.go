// Command bench times gnnprobe beside its peers, one process after the other on
// the same cores, and prints Markdown tables. Run it with "make bench".
// docs/performance.md has the method.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/gnnprobe/gnnprobe/datasets"
	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/kernelext/tidy"
	"github.com/gnnprobe/gnnprobe/pkg/device"
)

var (
	only       = flag.String("only", "", `a regular expression for the cases to run, each named as "task data model"`)
	skip       = flag.String("skip", "^$", "one for the cases to leave out")
	backends   = flag.String("backends", device.Resolve(""), "gnnprobe's backends, with commas")
	peerDevice = flag.String("peers", "cpu", "PyTorch's device: cpu, cuda, or none to time gnnprobe alone")
	child      = flag.String("child", "", "used by the benchmark itself, to time one request")
)

func main() {
	if flag.Parse(); *child != "" {
		answer(*child)
		return
	}
	if os.Getenv(datasets.Env) == "" {
		log.Fatalf("set %s to the folder of the data", datasets.Env)
	}
	wanted, unwanted := regexp.MustCompile(*only), regexp.MustCompile(*skip)
	b := bench{dir: lab.Must(os.MkdirTemp("", "bench"))}
	defer os.RemoveAll(b.dir)
	fmt.Printf("%d cores, SIMD %t, peers on %s.\n", runtime.GOMAXPROCS(0), device.SIMD, *peerDevice)
	for _, s := range sections {
		table := tidy.New("task", "data", "model", "backend", "cold", "warm", "MB", "fastest peer", "its cold", "its warm", "its MB", "times faster", "and than")
		for _, c := range s.cases {
			if !wanted.MatchString(c.String()) || unwanted.MatchString(c.String()) {
				continue
			}
			b.compare(table, c)
		}
		if len(table.Rows()) > 0 {
			fmt.Printf("\n### %s\n\n%s", s.title, withoutIdleColumns(table).Markdown())
		}
	}
}

// bench is one run, with a folder for its files.
type bench struct {
	dir   string
	peers *peerServer
}

func (b *bench) compare(table *tidy.Table, c benchCase) {
	r := b.prepare(c)
	var theirs []cost
	for _, name := range c.peers {
		if r.Peer = name; *peerDevice != "none" {
			theirs = append(theirs, b.timePeer(r))
		}
	}
	slices.SortFunc(theirs, func(a, b cost) int { return cmp.Compare(a.best(), b.best()) })
	for backend := range strings.SplitSeq(*backends, ",") {
		r.Backend = backend
		ours, err := b.timeOurs(r)
		if err != nil { // as where an experimental backend lacks an operation
			log.Printf("%s on %s: %v", c, backend, err)
			ours.Note = "failed"
		}
		row := slices.Concat([]any{c.task + ours.note(), c.data, c.model, backend}, ours.cells(), against(ours, theirs))
		table.Add(row...)
		log.Println(row...)
	}
}

// against returns the cells that describe the peers, of which the fastest is first.
func against(ours cost, theirs []cost) []any {
	if len(theirs) == 0 {
		return slices.Repeat([]any{""}, 6)
	}
	ratio := func(peer cost) string {
		if ours.best() == 0 {
			return ""
		}
		return peer.mark() + digits(peer.best()/ours.best())
	}
	var others []string
	for _, peer := range theirs[1:] {
		others = append(others, peer.name+" "+ratio(peer))
	}
	return slices.Concat([]any{theirs[0].name + theirs[0].note()}, theirs[0].cells(), []any{ratio(theirs[0]), strings.Join(others, ", ")})
}

// withoutIdleColumns leaves out those that are empty, and the backend if there is one only.
func withoutIdleColumns(table *tidy.Table) *tidy.Table {
	return table.Select(slices.DeleteFunc(table.Columns(), func(column string) bool {
		return len(table.Where(column, "").Rows()) == len(table.Rows()) || column == "backend" && !strings.Contains(*backends, ",")
	})...)
}

// digits keeps three significant digits, and gives nothing for what was not measured.
func digits(x float64) string {
	if x == 0 {
		return ""
	}
	return strconv.FormatFloat(lab.Must(strconv.ParseFloat(strconv.FormatFloat(x, 'e', 2, 64), 64)), 'f', -1, 64)
}
