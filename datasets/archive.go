package datasets

import (
	"archive/zip"
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/gnnprobe/gnnprobe/internal/table"
)

// archive is an .npz file. An array is read only when it is asked for. Like a
// bufio.Scanner it keeps its first error, and gives nothing after that.
type archive struct {
	names []string
	read  func(i int) (*ndarray, error)
	err   error

	used    []string
	skipped []string // arrays of pickled objects or of records
}

func isArchive(data []byte) bool { return bytes.HasPrefix(data, []byte("PK\x03\x04")) }

func openArchive(data []byte) *archive {
	z, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return &archive{err: fmt.Errorf("it is not an .npz file: %w", err)}
	}
	a, total := &archive{}, uint64(0)
	for _, file := range z.File {
		total += min(file.UncompressedSize64, table.MaxBytes+1)
		a.names = append(a.names, strings.TrimSuffix(file.Name, ".npy"))
	}
	a.err = checkExpansion(len(data), total)
	a.read = func(i int) (*ndarray, error) {
		entry, err := z.File[i].Open()
		if err != nil {
			return nil, err
		}
		defer entry.Close()
		content := bytes.NewBuffer(make([]byte, 0, z.File[i].UncompressedSize64+bytes.MinRead))
		if _, err := content.ReadFrom(entry); err != nil {
			return nil, err
		}
		return decodeNPY(content.Bytes())
	}
	return a
}

func (a *archive) fail(format string, args ...any) {
	if a.err == nil {
		a.err = fmt.Errorf(format, args...)
	}
}

func (a *archive) failAt(x *ndarray, format string, args ...any) {
	a.fail("the array %q, of shape %v, "+format, append([]any{x.name, x.shape}, args...)...)
}

func (a *archive) has(name string) bool { return table.Find(a.names, name) >= 0 }

// take reads the first of the named arrays that there is, or returns nil.
func (a *archive) take(names ...string) *ndarray {
	for _, name := range names {
		i := table.Find(a.names, name)
		if i < 0 || a.err != nil {
			continue
		}
		switch x, err := a.read(i); {
		case err != nil:
			a.fail("the array %q: %w", a.names[i], err)
		case x == nil:
			a.skipped = append(a.skipped, a.names[i])
		default:
			x.name, a.used = a.names[i], append(a.used, a.names[i])
			return x
		}
	}
	return nil
}

// takeNumbers is take for an array that must hold numbers, on up to two axes.
func (a *archive) takeNumbers(names ...string) *ndarray {
	x := a.take(names...)
	if x != nil && (x.number == nil || len(x.shape) > 2) {
		a.failAt(x, "must hold numbers, on one or two axes")
		return nil
	}
	return x
}

// whole returns an element that must be a whole number from 0 and below a limit.
func (a *archive) whole(x *ndarray, row, column, limit int) int {
	value := x.at(row, column)
	if !(value >= 0 && value < float64(limit)) || value != float64(int(value)) {
		a.failAt(x, "has %v where a number from 0 to %d belongs, at %d", value, limit-1, row)
		return 0
	}
	return int(value)
}

// unused returns the names of the arrays that were not asked for.
func (a *archive) unused() []string {
	asked := slices.Concat(a.used, a.skipped)
	return slices.DeleteFunc(slices.Clone(a.names), func(name string) bool { return slices.Contains(asked, name) })
}
