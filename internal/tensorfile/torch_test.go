package tensorfile_test

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/internal/tensorfile"
)

// pickleOf returns the pickle of one of torch.save's files, and a function that
// decodes the file with another in its place.
func pickleOf(stem string) (pickle []byte, decodeWith func([]byte) (map[string]tensorfile.Tensor, error)) {
	file := fx.Must(os.ReadFile(fx.Path("testdata/pyg/own/" + stem + ".pt")))
	z := fx.Must(zip.NewReader(bytes.NewReader(file), int64(len(file))))
	return fx.Must(fs.ReadFile(z, stem+"/data.pkl")), func(pickle []byte) (map[string]tensorfile.Tensor, error) {
		var changed bytes.Buffer
		w := zip.NewWriter(&changed)
		for _, record := range z.File {
			if record.Name == stem+"/data.pkl" {
				fx.Must(fx.Must(w.CreateHeader(&zip.FileHeader{Name: record.Name})).Write(pickle))
			} else {
				fx.Must(0, w.Copy(record))
			}
		}
		fx.Must(0, w.Close())
		tensors, _, err := tensorfile.Decode(changed.Bytes(), nil)
		return tensors, err
	}
}

func TestPicklesThatLieOrRunCodeAreRefused(t *testing.T) {
	pickle, decodeWith := pickleOf("bfloat")
	reshaped := func(shape string) []byte {
		return bytes.Replace(pickle, []byte("K\x04K\x0e\x86"), []byte(shape+"\x86"), 1)
	}
	for cause, changed := range map[string][]byte{
		"names builtins.print":      []byte("\x80\x02cbuiltins\nprint\n)R."),
		"pickle claims more":        []byte("\x80\x04\x8e\x00\x00\x00\x00\x00\x01\x00\x00."),
		"claims more data than it":  []byte("\x80\x04\x95\x00\x00\x00\x00\x00\x01\x00\x00."),
		"must be a state dict":      []byte("\x80\x02]."),
		"far more data":             reshaped("J\x00\x00\x00\x40K\x0e"),
		"gc1.lin.weight reaches ou": reshaped("K\x05K\x0e"),
	} {
		_, err := decodeWith(changed)
		fx.Fails(t, err, cause)
	}
}

func FuzzTorchPickle(f *testing.F) {
	pickle, decodeWith := pickleOf("bfloat")
	f.Add(pickle)
	f.Add([]byte("\x80\x02]q\x00(h\x00cargparse\nNamespace\n)\x81}be.")) // a list of itself and an object
	f.Fuzz(func(t *testing.T, pickle []byte) {
		tensors, _ := decodeWith(pickle)
		for name, tensor := range tensors {
			size := 1
			for _, n := range tensor.Dims {
				size *= n
			}
			if size != len(tensor.Data) {
				t.Errorf("%s has the shape %v and %d numbers", name, tensor.Dims, len(tensor.Data))
			}
		}
	})
}
