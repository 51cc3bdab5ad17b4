// Package notebooks holds the notebooks and their example files, for a program
// that is installed without the checkout.
package notebooks

import (
	"embed"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gnnprobe/gnnprobe/internal/atomicfile"
)

//go:embed *.ipynb example
var files embed.FS

// Write copies the files into dir, and returns their names. One that is already
// there may hold someone's work, so it is kept.
func Write(dir string) (written, kept []string, _ error) {
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		path := filepath.Join(dir, name)
		if _, err := os.Lstat(path); err == nil {
			kept = append(kept, name)
			return nil
		}
		written = append(written, name)
		return atomicfile.Write(path, func(w io.Writer) error {
			content, err := files.ReadFile(name)
			if err == nil {
				_, err = w.Write(content)
			}
			return err
		})
	})
	return written, kept, err
}
