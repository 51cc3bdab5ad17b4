package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/gnnprobe/gnnprobe/internal/atomicfile"
)

// endings returns those of the formats that a command's --out can have.
func endings(command *kong.Node) []string {
	switch command.Name {
	case "train":
		return []string{".safetensors"}
	case "predict":
		return []string{".npy", ".csv"}
	case "explain":
		return slices.Concat([]string{".csv", ".npz"}, pictureEndings, atomicfile.HTML)
	case "attack":
		return []string{".csv", ".npz"}
	case "audit":
		return atomicfile.HTML
	}
	return []string{".csv"}
}

func ending(path string) string { return strings.ToLower(filepath.Ext(path)) }

func endsIn(path string, endings ...string) bool { return slices.Contains(endings, ending(path)) }

// checkOut refuses, before any work is done, an --out that cannot be written,
// that names another format, or that is one of the command's own inputs.
func checkOut(c *kong.Context) error {
	var out string
	var inputs []string
	for _, flag := range c.Flags() {
		if flag.Name == "out" {
			out = flag.Target.String()
		} else {
			inputs = append(inputs, filesOf(flag)...)
		}
	}
	for _, argument := range c.Selected().Positional {
		inputs = append(inputs, argument.Target.String())
	}
	if out == "" {
		return nil
	}
	for _, input := range inputs {
		if sameFile(out, input) {
			return fmt.Errorf("--out would overwrite %s, which the command also uses", input)
		}
	}
	if c.Selected().Name == "report" { // kernel.Report checks its outputs itself
		return nil
	}
	return atomicfile.Check(out, endings(c.Selected())...)
}

// namesFiles matches the help's placeholder of a flag that takes a path. So a
// new flag is guarded as soon as it is described.
var namesFiles = regexp.MustCompile(`FILE|DIR|NET`).MatchString

func filesOf(flag *kong.Flag) (paths []string) {
	if !namesFiles(flag.PlaceHolder) {
		return nil
	}
	switch value := flag.Target.Interface().(type) {
	case string:
		return []string{value}
	case []string:
		for _, scenarios := range value {
			topology, _, _ := strings.Cut(scenarios, ":")
			paths = append(paths, topology)
		}
	}
	return paths
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && first.Mode().IsRegular() && os.SameFile(first, second)
}

// save writes a result, if it was asked for.
func save(path string, write func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	return atomicfile.Write(path, write)
}
