// Package gnnprobe explains graph neural networks, and finds the few edge edits
// that break them. The library is in pkg, and what a notebook calls is in kernelext.
//
// This package holds the library's own source. Stored results are keyed by it,
// and a kernel is built from it where there is no checkout.
package gnnprobe

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"
)

// Module is the library's import path.
const Module = "github.com/gnnprobe/gnnprobe"

// Version is the release that this source is, or leads up to. CHANGELOG.md has the same.
const Version = "0.1.0"

// Source is the part of the module that a notebook can import.
//
//go:embed go.mod go.sum source.go datasets/*.go internal/*/*.go pkg/*/*.go pkg/*/*.safetensors
//go:embed internal/layout/*/*.go kernelext/*/*.go kernelext/*/*.py kernelext/internal/*/*.go
var Source embed.FS

var ownImport = regexp.MustCompile(`"` + Module + `/([\w/]+)"`)

// Hash returns a hash of the given packages in source, such as "pkg/gnn", and
// of every package of the module that they import. Tests do not count.
func Hash(source fs.FS, packages ...string) (string, error) {
	hash, seen := sha256.New(), map[string]bool{}
	for ; len(packages) > 0; packages = packages[1:] {
		if seen[packages[0]] {
			continue
		}
		seen[packages[0]] = true
		text, err := packageText(source, packages[0])
		if err != nil {
			return "", err
		}
		hash.Write(text)
		for _, match := range ownImport.FindAllSubmatch(text, -1) {
			packages = append(packages, string(match[1]))
		}
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}

// SourceID tells builds between two releases apart. It is a short hash of the
// library that a cell links.
func SourceID() (string, error) {
	hash, err := Hash(Source, "kernelext/show")
	return fmt.Sprintf("%.16s", hash), err
}

// HashAlone is Hash for one package, without its imports.
func HashAlone(source fs.FS, name string) (string, error) {
	text, err := packageText(source, name)
	return fmt.Sprintf("%x", sha256.Sum256(text)), err
}

func packageText(source fs.FS, name string) (text []byte, _ error) {
	files, err := fs.Glob(source, path.Join(name, "*.go"))
	if err != nil || len(files) == 0 {
		return nil, fmt.Errorf("gnnprobe: the source of package %s is not embedded", name)
	}
	for _, file := range files {
		if strings.HasSuffix(file, "_test.go") {
			continue
		}
		content, err := fs.ReadFile(source, file)
		if err != nil {
			return nil, err
		}
		text = fmt.Appendf(text, "%s %d\n%s", file, len(content), content)
	}
	return text, nil
}
