package gnnprobe_test

import (
	"fmt"

	"github.com/gnnprobe/gnnprobe"
)

func ExampleHash() {
	withImports, _ := gnnprobe.Hash(gnnprobe.Source, "pkg/explain")
	alone, _ := gnnprobe.HashAlone(gnnprobe.Source, "pkg/explain")
	fmt.Println(len(withImports), withImports == alone)
	// Output: 64 false
}
