package main

import (
	"fmt"
	"runtime"

	"github.com/alecthomas/kong"

	"github.com/gnnprobe/gnnprobe"
)

type versionFlag bool

// BeforeReset is called by the parser if the flag is given.
func (versionFlag) BeforeReset(parser *kong.Kong) error {
	source, err := gnnprobe.SourceID()
	if err != nil {
		return err
	}
	fmt.Fprintf(parser.Stdout, "gnnprobe %s (source %s, %s, %s/%s)\n",
		gnnprobe.Version, source, runtime.Version(), runtime.GOOS, runtime.GOARCH)
	parser.Exit(0)
	return nil
}
