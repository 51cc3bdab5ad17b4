package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"strings"

	"github.com/agnivade/levenshtein"
)

// names are what a package exports.
type names struct {
	topLevel []string
	members  []string // its types' methods and fields
}

// exports returns the names in the library's package of that name, if there is one.
func exports(library fs.FS, name string) (n names) {
	for _, dir := range packageDirs(library) {
		files, _ := fs.Glob(library, dir+"/*.go") // only a bad pattern is an error
		for _, file := range files {
			if path.Base(dir) != name || strings.HasSuffix(file, "_test.go") {
				continue
			}
			text, _ := fs.ReadFile(library, file) // a file that cannot be read has no names to suggest
			parsed, _ := parser.ParseFile(token.NewFileSet(), file, text, parser.SkipObjectResolution)
			ast.FileExports(parsed)
			ast.Inspect(parsed, n.add)
		}
	}
	return n
}

func (n *names) add(node ast.Node) (descend bool) {
	switch node := node.(type) {
	case *ast.FuncDecl:
		if node.Recv == nil {
			n.topLevel = appendNames(n.topLevel, node.Name)
		} else {
			n.members = appendNames(n.members, node.Name)
		}
		return false
	case *ast.TypeSpec:
		n.topLevel = appendNames(n.topLevel, node.Name)
	case *ast.ValueSpec:
		n.topLevel = appendNames(n.topLevel, node.Names...)
	case *ast.Field:
		n.members = appendNames(n.members, node.Names...)
	}
	return true
}

func appendNames(names []string, more ...*ast.Ident) []string {
	for _, name := range more {
		names = append(names, name.Name)
	}
	return names
}

// nearest returns the name that the word is most likely a slip for, or "".
func nearest(word string, names []string) (best string) {
	least := 3
	for _, name := range names {
		if d := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(name)); d < least && d < len(word)-1 {
			best, least = name, d
		}
	}
	return best
}
