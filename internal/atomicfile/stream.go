package atomicfile

import (
	"cmp"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
)

// descriptor matches the names of a process's open files. Each is a link to
// whatever the shell has opened, which may be a log that it appends to.
var descriptor = regexp.MustCompile(`^/(?:dev/std(?:out|err)|(?:dev|proc/self)/fd/\d+)$`)

func isStream(path string) bool {
	info, err := os.Stat(path)
	if err != nil || info.IsDir() {
		return false
	}
	return !info.Mode().IsRegular() || descriptor.MatchString(filepath.Clean(path)) || ownStream(info) != nil
}

// ownStream returns standard output or standard error, if it goes to that file.
func ownStream(file fs.FileInfo) *os.File {
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if info, err := stream.Stat(); err == nil && os.SameFile(info, file) {
			return stream
		}
	}
	return nil
}

func appendTo(path string, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	// After a shell's >, the stream has a position of its own, and would later
	// write over what another handle wrote.
	if info, err := file.Stat(); err == nil {
		file = cmp.Or(ownStream(info), file)
	}
	return buffered(file, write)
}
