// Package atomicfile writes a user's output whole or not at all.
package atomicfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
)

// Write replaces the file at path with what write produces, and makes its
// folder if need be. After an error, an earlier file is as it was. A stream,
// such as /dev/stdout or a pipe, is appended to.
func Write(path string, write func(io.Writer) error) error {
	if isStream(path) {
		return blame(path, appendTo(path, write))
	}
	return blame(path, replace(path, write))
}

// WriteBytes is Write for content that is at hand.
func WriteBytes(path string, content []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// blame names the user's file, and not the temporary one beside it.
func blame(path string, err error) error {
	if err == nil {
		return nil
	}
	if failed, found := errors.AsType[*fs.PathError](err); found {
		err = failed.Err
	}
	return fmt.Errorf("writing %s: %w", path, err)
}

// resolve returns the file to replace. Renaming onto a link would replace the link.
func resolve(path string) (string, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() || strings.HasSuffix(path, string(filepath.Separator)) {
		return "", errors.New("it is a folder")
	}
	target, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		return path, nil
	}
	if err != nil {
		return "", err
	}
	// A rename would also replace a file that its owner has made read-only.
	file, err := os.OpenFile(target, os.O_WRONLY, 0)
	if err != nil {
		return "", err
	}
	return target, file.Close()
}

// begin opens a temporary file in dir, which can then take the target's place.
func begin(dir, target string) (*renameio.PendingFile, error) {
	return renameio.NewPendingFile(target,
		renameio.WithTempDir(dir), renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
}

func replace(path string, write func(io.Writer) error) error {
	target, err := resolve(path)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}
	file, err := begin(filepath.Dir(target), target)
	if err != nil {
		return err
	}
	defer file.Cleanup() //nolint:errcheck // it does nothing after a replace, and an earlier error is the one to report
	if err := buffered(file, write); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}

func buffered(file io.Writer, write func(io.Writer) error) error {
	w := bufio.NewWriterSize(file, 1<<16)
	if err := write(w); err != nil {
		return err
	}
	return w.Flush()
}
