package main

import (
	"fmt"
	"slices"
	"strings"
)

// methodFlag is a flag that only some methods use.
type methodFlag struct {
	name    string
	given   bool
	methods []string
}

// checkMethodFlags refuses a flag that the method would ignore.
func checkMethodFlags(method string, flags []methodFlag) error {
	for _, flag := range flags {
		if flag.given && !slices.Contains(flag.methods, method) {
			return fmt.Errorf("--%s is for %s only, not %s", flag.name, strings.Join(flag.methods, ", "), method)
		}
	}
	return nil
}

// count and positive are flags for which the library would read 0 as its default.
type (
	count    int
	positive float64
)

func (n count) Validate() error { return positive(n).Validate() }

func (n *count) or(otherwise int) int {
	if n == nil {
		return otherwise
	}
	return int(*n)
}

func (x positive) Validate() error {
	if !(x > 0) {
		return fmt.Errorf("it must be above 0, not %v", float64(x))
	}
	return nil
}
