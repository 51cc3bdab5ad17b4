package atomicfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// namesFormat matches an ending such as .png, but not that of run_0.05 or of mktemp's tmp.Xq3bT7uLw9.
var namesFormat = regexp.MustCompile(`^\.([a-z][a-z0-9]{0,8}|safetensors)$`).MatchString

// HTML has the endings of a web page.
var HTML = []string{".html", ".htm"}

// Check returns the error that Write would meet in making the file, and leaves
// nothing behind. It refuses an ending that names a format other than the given ones.
func Check(path string, endings ...string) error {
	if ending := strings.ToLower(filepath.Ext(path)); namesFormat(ending) && !slices.Contains(endings, ending) {
		return fmt.Errorf("writing %s: this result cannot be saved as %s: use %s", path, ending, strings.Join(endings, " or "))
	}
	if isStream(path) {
		return nil // opening a pipe would wait for its reader, and closing it would end that
	}
	target, err := resolve(path)
	if err != nil {
		return blame(path, err)
	}
	dir := filepath.Dir(target)
	for _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist); _, err = os.Stat(dir) {
		dir = filepath.Dir(dir)
	}
	file, err := begin(dir, target)
	if err != nil {
		return blame(path, err)
	}
	_, err = file.WriteString("is there room?")
	return blame(path, cmp.Or(err, file.Cleanup()))
}
