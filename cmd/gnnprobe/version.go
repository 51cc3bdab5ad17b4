package main

import (
	"fmt"
	"runtime"

	"github.com/alecthomas/kong"

	"github.com/gnnprobe/gnnprobe"
)

type versionFlag bool

// BeforeReset is called by the parser if the flag is given. The hash is the one
// in a report's provenance, and tells builds between two releases apart.
func (versionFlag) BeforeReset(parser *kong.Kong) error {
	source, err := gnnprobe.Hash(gnnprobe.Source, "kernelext/show")
	if err != nil {
		return err
	}
	fmt.Fprintf(parser.Stdout, "gnnprobe %s (source %.16s, %s, %s/%s)\n",
		gnnprobe.Version, source, runtime.Version(), runtime.GOOS, runtime.GOARCH)
	parser.Exit(0)
	return nil
}
