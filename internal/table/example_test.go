package table_test

import (
	"fmt"
	"strings"

	"github.com/gnnprobe/gnnprobe/internal/table"
)

func ExampleRead() {
	const saved = "Flips of May\n\nTarget;Source\n2;1\n"
	_ = table.Read(strings.NewReader(saved), []string{"source", "target"}, func(row table.Row) error {
		fmt.Println(row.Fields)
		return nil
	})
	// Output: [1 2]
}
