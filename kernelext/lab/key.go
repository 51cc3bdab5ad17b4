package lab

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/davecgh/go-spew/spew"

	"github.com/gnnprobe/gnnprobe"
	"github.com/gnnprobe/gnnprobe/kernelext/store"
	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// key identifies a step's result.
type key struct {
	sum store.Key
	// volatile is set where the result depends on code that the key cannot see.
	// Such a result is never stored, and neither is anything made from it.
	volatile bool
}

// dump writes values in full: through pointers, and without calling String.
var dump = spew.ConfigState{DisableMethods: true, DisablePointerAddresses: true, DisableCapacities: true, SortKeys: true}

// keyOf returns the key of a step that runs the code of a package, such as
// "pkg/gnn", with some options, on the results of other steps.
func keyOf(code string, options any, inputs ...func() (key, error)) func() (key, error) {
	return sync.OnceValues(func() (k key, _ error) {
		source, err := sourceHash(code)
		if err != nil {
			return k, err
		}
		text := fmt.Append(nil, source, dump.Sdump(options))
		for _, input := range inputs {
			from, err := input()
			if err != nil {
				return k, err
			}
			text, k.volatile = append(text, from.sum[:]...), k.volatile || from.volatile
		}
		k.sum = sha256.Sum256(text)
		return k, nil
	})
}

// jobKey stands for a step's seed and backend.
func (l *Lab) jobKey(seed uint64) func() (key, error) {
	return keyOf("", []any{seed, device.Describe(l.config.Backend), Versions("github.com/gomlx/gomlx", "github.com/gomlx/compute")})
}

// methodKey stands for an explainer, an attack or a victim. The library's are
// plain options to code that is hashed. Any other could do anything.
func methodKey(method any) func() (key, error) {
	if code, ours := libraryPackage(method); ours {
		return keyOf(code, canonical(method))
	}
	k := key{sha256.Sum256([]byte(rand.Text())), true}
	return func() (key, error) { return k, nil }
}

var sourceHashes sync.Map

// sourceHash covers a package, what it imports, and this package's own files.
func sourceHash(code string) (string, error) {
	if code == "" {
		return "", nil
	}
	once, _ := sourceHashes.LoadOrStore(code, sync.OnceValues(func() (string, error) {
		imported, err := gnnprobe.Hash(gnnprobe.Source, code)
		if err != nil {
			return "", err
		}
		own, err := gnnprobe.HashAlone(gnnprobe.Source, "kernelext/lab")
		return imported + own, err
	}))
	return once.(func() (string, error))()
}

var buildInfo = sync.OnceValues(debug.ReadBuildInfo)

// Versions returns "module version" for those of the modules that are linked in.
func Versions(modules ...string) (versions []string) {
	info, found := buildInfo()
	if !found {
		return nil
	}
	for _, dep := range info.Deps {
		if slices.Contains(modules, dep.Path) {
			versions = append(versions, dep.Path+" "+cmp.Or(dep.Replace, dep).Version)
		}
	}
	return versions
}
