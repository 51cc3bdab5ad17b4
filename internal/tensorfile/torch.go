package tensorfile

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
)

// How torch.save's files start: since PyTorch 1.6, and before.
const (
	zipMagic    = "PK\x03\x04"
	legacyMagic = "\x80\x02\x8a\x0al\xfc\x9cF\xf9 j\xa8P\x19"
)

func isTorchFile(data []byte) bool {
	return bytes.HasPrefix(data, []byte(zipMagic)) || bytes.HasPrefix(data, []byte(legacyMagic))
}

// torchFile is a zip of one pickle and the tensors' bytes. gopickle's own reader
// of these takes only a path, and makes room for whatever size a file claims.
type torchFile struct {
	records  map[string]*zip.File // by base name
	storages map[string][]byte
	// room is how many more bytes may be made from the file. Tensors can share
	// theirs, so it starts at a few times the file's size.
	room int
}

func decodeTorch(data []byte) (tensors map[string]Tensor, err error) {
	defer func() {
		// What follows asserts the types that torch.save writes.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("its structure is unexpected: %v", cause)
		}
		if err != nil {
			err = fmt.Errorf("reading a torch.save file: %w", err)
		}
	}()
	if bytes.HasPrefix(data, []byte(legacyMagic)) {
		return nil, errors.New("it has the format from before PyTorch 1.6: load it there, and save it again")
	}
	z, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	f := &torchFile{records: map[string]*zip.File{}, storages: map[string][]byte{}, room: 16 * len(data)}
	for _, record := range z.File {
		f.records[path.Base(record.Name)] = record
	}
	if order, err := f.read("byteorder"); err == nil && string(order) != "little" {
		return nil, errors.New("its numbers are not little-endian")
	}
	pickled, err := f.read("data.pkl")
	if err != nil {
		return nil, err
	}
	object, err := unpickle(pickled)
	if err != nil {
		return nil, err
	}
	state, err := stateDict(object)
	if err != nil {
		return nil, err
	}
	tensors = map[string]Tensor{}
	for _, name := range slices.Sorted(maps.Keys(state)) {
		if tensors[name], err = f.gather(name, state[name].view()); err != nil {
			return nil, err
		}
	}
	return tensors, nil
}

func (f *torchFile) spend(bytes float64) error {
	if bytes > float64(f.room) {
		return errors.New("it claims far more data than it holds")
	}
	f.room -= int(bytes)
	return nil
}

func (f *torchFile) read(name string) ([]byte, error) {
	record, found := f.records[name]
	if !found {
		return nil, fmt.Errorf("it has no record %q", name)
	}
	if err := f.spend(float64(record.UncompressedSize64)); err != nil {
		return nil, err
	}
	r, err := record.Open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(r)
}

var storageFormats = map[string]string{"DoubleStorage": "F64", "FloatStorage": "F32", "HalfStorage": "F16", "BFloat16Storage": "BF16"}

// gather copies a view's numbers into row-major order.
func (f *torchFile) gather(name string, v view) (Tensor, error) {
	format, isFloat := floatFormats[storageFormats[v.storage.class]]
	if !isFloat {
		return Tensor{}, notFloat(name, v.storage.class)
	}
	data, err := f.storage(v.storage.record)
	if err != nil {
		return Tensor{}, err
	}
	size := 1.0
	for _, n := range v.dims {
		size *= float64(n)
	}
	if !(size >= 0) || len(v.dims) > 8 || slices.ContainsFunc(v.dims, func(n int) bool { return n < 0 }) {
		return Tensor{}, fmt.Errorf("weight %s has the shape %v", name, v.dims)
	}
	if err := f.spend(4 * size); err != nil {
		return Tensor{}, err
	}
	tensor := Tensor{Dims: v.dims, Data: make([]float32, int(size))}
	for i := range tensor.Data {
		at, rest := v.offset, i
		for axis, n := range slices.Backward(v.dims) {
			at, rest = at+rest%n*v.stride[axis], rest/n
		}
		if at < 0 || at >= len(data)/format.size {
			return Tensor{}, fmt.Errorf("weight %s reaches outside its data", name)
		}
		tensor.Data[i] = format.read(data[at*format.size:])
	}
	return tensor, nil
}

// storage reads a record once, however many tensors share it.
func (f *torchFile) storage(record string) (_ []byte, err error) {
	if f.storages[record] == nil {
		f.storages[record], err = f.read(record)
	}
	return f.storages[record], err
}
