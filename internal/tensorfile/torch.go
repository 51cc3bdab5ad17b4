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
	"strings"

	"github.com/nlpodyssey/gopickle/pickle"
	"github.com/nlpodyssey/gopickle/types"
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
	object, err := f.unpickle()
	if err != nil {
		return nil, err
	}
	state, err := stateDict(object)
	if err != nil {
		return nil, err
	}
	tensors = map[string]Tensor{}
	for _, name := range slices.Sorted(maps.Keys(state)) {
		if tensors[name], err = f.gather(name, state[name]); err != nil {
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

// view is a tensor as it is pickled: some of a storage's numbers.
type view struct {
	storage      storage
	offset       int
	dims, stride []int
}

type storage struct{ class, record string }

// constructor stands for a Python function. It only notes its arguments.
type constructor func(args []any) any

func (c constructor) Call(args ...any) (any, error) { return c(args), nil }

func (f *torchFile) unpickle() (any, error) {
	data, err := f.read("data.pkl")
	if err != nil {
		return nil, err
	}
	if err := checkLengths(data); err != nil {
		return nil, err
	}
	u := pickle.NewUnpickler(bytes.NewReader(data))
	u.FindClass = func(module, name string) (any, error) {
		switch global := module + "." + name; {
		case global == "torch._utils._rebuild_tensor_v2":
			return constructor(func(args []any) any { return &view{args[0].(storage), args[1].(int), ints(args[2]), ints(args[3])} }), nil
		case global == "torch._utils._rebuild_parameter":
			return constructor(func(args []any) any { return args[0] }), nil
		case module == "torch" && strings.HasSuffix(name, "Storage"):
			return name, nil
		default:
			return nil, fmt.Errorf("it names %s, and no code is run to read a file: save model.state_dict() alone", global)
		}
	}
	u.PersistentLoad = func(id any) (any, error) {
		fields := *id.(*types.Tuple)
		return storage{fields[1].(string), fields[2].(string)}, nil
	}
	return u.Load()
}

func ints(tuple any) (list []int) {
	for _, n := range *tuple.(*types.Tuple) {
		list = append(list, n.(int))
	}
	return list
}

// items returns what a dictionary holds under text keys.
func items(object any) map[string]any {
	found := map[string]any{}
	add := func(key, value any) {
		if name, isText := key.(string); isText {
			found[name] = value
		}
	}
	switch dict := object.(type) {
	case *types.OrderedDict:
		for key, entry := range dict.Map {
			add(key, entry.Value)
		}
	case *types.Dict:
		for _, entry := range *dict {
			add(entry.Key, entry.Value)
		}
	}
	return found
}

// views returns nil unless object is a dictionary of tensors alone.
func views(object any) map[string]*view {
	state := map[string]*view{}
	for name, value := range items(object) {
		v, isTensor := value.(*view)
		if state[name] = v; !isTensor {
			return nil
		}
	}
	return state
}

// stateDict returns the object's tensors, or those of the one state dict in a checkpoint.
func stateDict(object any) (map[string]*view, error) {
	if state := views(object); len(state) > 0 {
		return state, nil
	}
	entries := items(object)
	names := slices.Sorted(maps.Keys(entries))
	states := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return len(views(entries[name])) == 0 })
	if len(states) != 1 {
		return nil, fmt.Errorf("it must be a state dict or hold one, but %d of its entries %q are", len(states), names)
	}
	return views(entries[states[0]]), nil
}

var storageFormats = map[string]string{"DoubleStorage": "F64", "FloatStorage": "F32", "HalfStorage": "F16", "BFloat16Storage": "BF16"}

// gather copies a view's numbers into row-major order.
func (f *torchFile) gather(name string, v *view) (Tensor, error) {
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
