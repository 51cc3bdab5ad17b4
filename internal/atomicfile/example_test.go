package atomicfile_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/gnnprobe/gnnprobe/internal/atomicfile"
)

func ExampleWrite() {
	dir, _ := os.MkdirTemp("", "results")
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "masks.csv")
	_ = os.WriteFile(path, []byte("earlier"), 0o600)
	err := atomicfile.Write(path, func(w io.Writer) error {
		fmt.Fprintln(w, "half a result")
		return errors.New("the disk is full")
	})
	kept, _ := os.ReadFile(path)
	fmt.Println(err != nil, string(kept))
	// Output: true earlier
}
