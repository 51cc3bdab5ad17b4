package table_test

import (
	"fmt"
	"strings"

	"github.com/gnnprobe/gnnprobe/internal/table"
)

func ExampleRead() {
	const saved = "Flips of May\n\nTarget;Source\n2;1\n"
	_ = table.Read(strings.NewReader(saved), []string{"source", "target"}, func(row []string) error {
		fmt.Println(row)
		return nil
	})
	// Output: [1 2]
}
