// Package notebooks writes out the notebooks and their example files, for a
// program that is installed without the checkout. Its tests run them.
package notebooks

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gnnprobe/gnnprobe"
	"github.com/gnnprobe/gnnprobe/internal/atomicfile"
)

// Write copies the files into dir, and returns their names. One that is already
// there may hold someone's work, so it is kept.
func Write(dir string) (written, kept []string, _ error) {
	files, err := fs.Sub(gnnprobe.Notebooks, "notebooks")
	if err != nil {
		return nil, nil, err
	}
	err = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		path := filepath.Join(dir, name)
		if _, err := os.Lstat(path); err == nil {
			kept = append(kept, name)
			return nil
		}
		written = append(written, name)
		content, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		return atomicfile.WriteBytes(path, content)
	})
	return written, kept, err
}
