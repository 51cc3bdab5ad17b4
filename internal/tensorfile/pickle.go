package tensorfile

import (
	"bytes"
	"strings"

	"github.com/nlpodyssey/gopickle/pickle"
	"github.com/nlpodyssey/gopickle/types"
)

// python stands for a class or a function that a pickle names, or for what
// calling it would give. It only notes the arguments, so no code runs, and an
// object of any type can lie beside the weights.
type python struct {
	name string // such as "argparse.Namespace"
	args []any
}

// These are all that the unpickler asks of an object.

func (p *python) Call(args ...any) (any, error)  { return &python{p.name, args}, nil }
func (p *python) PyNew(args ...any) (any, error) { return p.Call(args...) }
func (*python) PySetState(any) error             { return nil }
func (*python) Set(_, _ any)                     {}
func (*python) Append(any)                       {}
func (*python) Add(any)                          {}

func unpickle(data []byte) (any, error) {
	if err := checkLengths(data); err != nil {
		return nil, err
	}
	u := pickle.NewUnpickler(bytes.NewReader(data))
	u.FindClass = func(module, name string) (any, error) { return &python{name: module + "." + name}, nil }
	u.PersistentLoad = func(id any) (any, error) { return id, nil }
	return u.Load()
}

// tensor has the arguments from which PyTorch would rebuild a tensor: its
// storage, offset, shape and strides.
type tensor []any

// asTensor returns nil for anything but a dense tensor, or a Parameter of one.
func asTensor(object any) tensor {
	if p, isPython := object.(*python); isPython && len(p.args) > 0 {
		switch p.name {
		case "torch._utils._rebuild_tensor_v2":
			return p.args
		case "torch._utils._rebuild_parameter":
			return asTensor(p.args[0])
		}
	}
	return nil
}

// view is some of a storage's numbers.
type view struct {
	storage      storage
	offset       int
	dims, stride []int
}

type storage struct{ class, record string }

func (t tensor) view() view {
	id := *t[0].(*types.Tuple)
	class := strings.TrimPrefix(id[1].(*python).name, "torch.")
	return view{storage{class, id[2].(string)}, t[1].(int), t.dims(), ints(t[3])}
}

func (t tensor) dims() []int { return ints(t[2]) }

func ints(tuple any) (list []int) {
	for _, n := range *tuple.(*types.Tuple) {
		list = append(list, n.(int))
	}
	return list
}
