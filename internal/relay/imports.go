package main

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/gnnprobe/gnnprobe"
	"github.com/gnnprobe/gnnprobe/internal/jupyter"
)

// everyday are the standard packages that cells use most.
var everyday = strings.Fields("cmp context errors fmt log maps math os slices sort strconv strings time")

// importLibrary runs a hidden cell of imports, of which GoNB then keeps those
// that each cell uses. Left alone, it looks for a package that has every name
// used, so one misspelt name makes the whole package undefined.
//
// It also turns off the "go get" before each cell, which is slow and needs a network.
func (r *relay) importLibrary() {
	request := jupyter.Execute("%noautoget\n" + imports(r.library, func(string) bool { return true }))
	request.Content["silent"], request.Content["store_history"] = true, false
	r.ask(request, discard)
}

// importsFor returns the lines of import for the packages that the code seems to use.
func importsFor(library fs.FS, code string) string {
	return imports(library, func(name string) bool { return strings.Contains(code, name+".") })
}

func imports(library fs.FS, wanted func(name string) bool) (lines string) {
	paths := slices.Clone(everyday)
	for _, dir := range packageDirs(library) {
		paths = append(paths, path.Join(gnnprobe.Module, dir))
	}
	for _, importPath := range paths {
		if wanted(path.Base(importPath)) {
			lines += fmt.Sprintf("import %q\n", importPath)
		}
	}
	return lines
}

// packageDirs returns the folders of the library's public packages.
func packageDirs(library fs.FS) (dirs []string) {
	for _, pattern := range []string{"datasets", "pkg/*", "kernelext/*"} {
		found, _ := fs.Glob(library, pattern) // only a bad pattern is an error
		dirs = append(dirs, found...)
	}
	return slices.DeleteFunc(dirs, func(dir string) bool { return path.Base(dir) == "internal" })
}
