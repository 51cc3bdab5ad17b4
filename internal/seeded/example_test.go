package seeded_test

import (
	"fmt"

	"github.com/gnnprobe/gnnprobe/internal/seeded"
)

func ExampleRand() {
	first := seeded.Rand(7, "dropout").Uint64()
	fmt.Println(first == seeded.Rand(7, "dropout").Uint64(), first == seeded.Rand(7, "split").Uint64())
	// Output: true false
}
