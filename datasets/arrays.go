package datasets

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"codeberg.org/sbinet/npyio/npy"
	"codeberg.org/sbinet/npyio/npy/float16"

	"github.com/gnnprobe/gnnprobe/internal/table"
)

// archive is an .npz file. An array is read only when it is asked for.
type archive struct {
	names   []string // of the arrays of numbers or text
	files   []*zip.File
	used    []string
	skipped []string // arrays of pickled objects or of records
}

func openArchive(data []byte) (*archive, error) {
	z, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, fmt.Errorf("it is not an .npz file: %w", err)
	}
	a, total := &archive{}, uint64(0)
	for _, file := range z.File {
		total += min(file.UncompressedSize64, table.MaxBytes+1)
		if err := checkExpansion(len(data), total); err != nil {
			return nil, err
		}
		name, isArray := strings.CutSuffix(file.Name, ".npy")
		if !isArray {
			continue
		}
		switch err := withArray(file, func(*npy.Reader) error { return nil }); {
		case errors.Is(err, errNotPlain):
			a.skipped = append(a.skipped, name)
		case err != nil:
			return nil, err
		default:
			a.names, a.files = append(a.names, name), append(a.files, file)
		}
	}
	return a, nil
}

var (
	errNotPlain = errors.New("it holds neither numbers nor text")
	plainType   = regexp.MustCompile(`^'[<>|=]([biufSU])([1-9]\d{0,5})'$`)
)

// withArray calls use once the array's header is known to be true to its size.
// The library trusts a header, and panics on one that is damaged.
func withArray(file *zip.File, use func(*npy.Reader) error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("it is damaged: %v", cause)
		}
		if err != nil {
			err = fmt.Errorf("the array %q: %w", strings.TrimSuffix(file.Name, ".npy"), err)
		}
	}()
	entry, err := file.Open()
	if err != nil {
		return err
	}
	defer entry.Close()
	const prefix, longestHeader = 12, 1 << 16
	buffered := bufio.NewReader(entry)
	start, err := buffered.Peek(prefix)
	if err != nil {
		return fmt.Errorf("it has no header: %w", err)
	}
	if version := start[6]; version != 1 && binary.LittleEndian.Uint32(start[8:]) > longestHeader {
		return errors.New("it is not a NumPy array")
	}
	rest := &io.LimitedReader{R: buffered, N: int64(file.UncompressedSize64) + 1} // one more, to reach the zip's checksum
	r, err := npy.NewReader(rest)
	if err != nil {
		return err
	}
	kind := plainType.FindStringSubmatch(r.Header.Descr.Type)
	if kind == nil {
		return errNotPlain
	}
	size, _ := strconv.ParseFloat(kind[2], 64)
	if kind[1] == "U" {
		size *= 4
	}
	shape := r.Header.Descr.Shape
	for _, n := range shape {
		size *= float64(n)
	}
	if size != float64(rest.N-1) || slices.ContainsFunc(shape, func(n int) bool { return n < 0 || n > math.MaxInt32 }) {
		return fmt.Errorf("its header claims the shape %v, but it has %d bytes", shape, rest.N-1)
	}
	return use(r)
}

// ndarray is an array of numbers or of text.
type ndarray struct {
	name    string
	shape   []int
	fortran bool
	data    reflect.Value       // a slice
	number  func(i int) float64 // nil for text
}

// take reads the first of the named arrays that there is, or returns nil.
func (a *archive) take(names ...string) (*ndarray, error) {
	i := table.Find(a.names, names...)
	if i < 0 {
		return nil, nil
	}
	a.used = append(a.used, a.names[i])
	var read npy.Array
	if err := withArray(a.files[i], func(r *npy.Reader) error { return r.Read(&read) }); err != nil {
		return nil, err
	}
	x := &ndarray{name: a.names[i], shape: read.Shape(), fortran: read.Fortran(), data: reflect.ValueOf(read.Data())}
	if x.data.Kind() != reflect.Slice {
		x.data = reflect.Append(reflect.Zero(reflect.SliceOf(x.data.Type())), x.data)
	}
	switch element := reflect.Zero(x.data.Type().Elem()); {
	case element.CanInt():
		x.number = func(i int) float64 { return float64(x.data.Index(i).Int()) }
	case element.CanUint():
		x.number = func(i int) float64 { return float64(x.data.Index(i).Uint()) }
	case element.CanFloat():
		x.number = func(i int) float64 { return x.data.Index(i).Float() }
	}
	switch data := x.data.Interface().(type) {
	case []bool:
		x.number = func(i int) float64 {
			if data[i] {
				return 1
			}
			return 0
		}
	case []float16.Num:
		x.number = func(i int) float64 { return float64(data[i].Float32()) }
	}
	return x, nil
}

// takeNumbers is take for an array that must hold numbers, on up to two axes.
func (a *archive) takeNumbers(names ...string) (*ndarray, error) {
	x, err := a.take(names...)
	if x != nil && (x.number == nil || len(x.shape) > 2) {
		return nil, x.errorf("must hold numbers, on one or two axes")
	}
	return x, err
}

// unused returns the names of the arrays that were not asked for.
func (a *archive) unused() []string {
	return slices.DeleteFunc(slices.Clone(a.names), func(name string) bool { return slices.Contains(a.used, name) })
}

func (x *ndarray) errorf(format string, args ...any) error {
	return fmt.Errorf("the array %q, of shape %v, %s", x.name, x.shape, fmt.Sprintf(format, args...))
}

// size treats a list as one column.
func (x *ndarray) size() (rows, columns int) {
	if len(x.shape) == 2 {
		return x.shape[0], x.shape[1]
	}
	return x.data.Len(), 1
}

func (x *ndarray) at(row, column int) float64 {
	rows, columns := x.size()
	if x.fortran {
		return x.number(column*rows + row)
	}
	return x.number(row*columns + column)
}

func (x *ndarray) transposed() *ndarray {
	rows, columns := x.size()
	return &ndarray{x.name, []int{columns, rows}, !x.fortran, x.data, x.number}
}

// indices returns a column of whole numbers that are not negative.
func (x *ndarray) indices(column int) ([]int, error) {
	rows, _ := x.size()
	list := make([]int, rows)
	for row := range list {
		value := x.at(row, column)
		if !(value >= 0 && value <= math.MaxInt32) || value != math.Trunc(value) {
			return nil, x.errorf("has %v where a number from 0 belongs, at %d", value, row)
		}
		list[row] = int(value)
	}
	return list, nil
}

func (x *ndarray) texts() []string {
	texts := make([]string, x.data.Len())
	for i := range texts {
		texts[i] = table.AsRead(strings.ToValidUTF8(fmt.Sprint(x.data.Index(i)), "\ufffd"))
	}
	return texts
}
