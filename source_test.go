package gnnprobe_test

import (
	"io/fs"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/gnnprobe/gnnprobe"
	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
)

func embedded(pattern string) []string { return fx.Must(fs.Glob(gnnprobe.Source, pattern)) }

func TestHashFollowsAPackageAndItsImports(t *testing.T) {
	for file, changes := range map[string]bool{
		"pkg/gnn/layers.go": true, "pkg/graphs/graph.go": true, "internal/ops/adam.go": true, "pkg/gnn/new.go": true,
		"internal/layout/flat/flat.go": true,
		"pkg/attack/rewire.go":         false, "kernelext/figure/lines.go": false, "pkg/gnn/model_test.go": false,
	} {
		source := fstest.MapFS{}
		for _, name := range slices.Concat(embedded("*/*/*.go"), embedded("*/*/*/*.go")) {
			source[name] = &fstest.MapFile{Data: fx.Must(gnnprobe.Source.ReadFile(name))}
		}
		before := fx.Must(gnnprobe.Hash(source, "pkg/gnn"))
		text, _ := gnnprobe.Source.ReadFile(file)
		source[file] = &fstest.MapFile{Data: append(text, "// edited\n"...)}
		if changed := fx.Must(gnnprobe.Hash(source, "pkg/gnn")) != before; changed != changes {
			t.Errorf("editing %s changed the hash: %v", file, changed)
		}
	}
}
