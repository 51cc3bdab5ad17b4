// Package datasets loads named graphs: the three Planetoid citation graphs, and
// synthetic ones that need no download.
package datasets

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Env names the environment variable for the folder that data is looked for
// in, and downloaded to.
const Env = "GNNPROBE_DATA"

// Names returns the names that Load knows.
func Names() []string {
	names := append(Downloaded(), "demo")
	for _, b := range Benchmarks() {
		names = append(names, string(b))
	}
	return names
}

// Downloaded returns the names of the data sets that are files. The others are generated.
func Downloaded() []string { return []string{"cora", "citeseer", "pubmed"} }

// Loader finds data sets. The zero value works.
type Loader struct {
	// Dir holds the folder "planetoid". The default is the value of Env, or else
	// gnnprobe/data in the user's cache folder.
	Dir string
	// URL is where missing files come from. The default is their authors' repository.
	URL string
	// Timeout limits the wait for a server's next bytes. The default is 30 seconds.
	Timeout time.Duration
	// Progress, if not nil, is told the bytes downloaded so far of one file.
	Progress func(file string, done, total int)
}

// Load is Loader.Load with the defaults.
func Load(ctx context.Context, name string) (*graphs.Graph, error) { return Loader{}.Load(ctx, name) }

// Load returns the named data set, in any letter case. Every file is checked
// against a pinned checksum, and one that fails is an error: it is not replaced.
func (l Loader) Load(ctx context.Context, name string) (*graphs.Graph, error) {
	name, err := Canonical(name)
	if err != nil {
		return nil, err
	}
	if name == "demo" {
		return Citations{}.Generate(0)
	}
	if b := Benchmark(name); slices.Contains(Benchmarks(), b) {
		planted, err := b.Generate(0)
		return planted.Graph, err
	}
	return l.planetoid(ctx, name)
}

// folder returns where the downloaded files go.
func (l Loader) folder() (string, error) {
	dir := cmp.Or(l.Dir, os.Getenv(Env))
	if dir == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("datasets: set %s: %w", Env, err)
		}
		dir = filepath.Join(cache, "gnnprobe", "data")
	}
	return filepath.Join(dir, "planetoid"), nil
}

// Canonical returns the one spelling of a data set's name.
func Canonical(name string) (string, error) {
	if lower := strings.ToLower(name); slices.Contains(Names(), lower) {
		return lower, nil
	}
	return "", fmt.Errorf("datasets: there is no data set %q: use %s", name, strings.Join(Names(), ", "))
}
