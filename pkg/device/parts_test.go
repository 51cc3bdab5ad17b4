package device

import (
	"errors"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestPartsCoverEveryNumberOnce(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	for _, workers := range []int{1, 2, 4, 8} {
		for n := range 200 {
			visits := make([]int, n)
			err := (&Device{workers: workers}).InParts(n, func(from, to int) error {
				for i := from; i < to; i++ {
					visits[i]++
				}
				return nil
			})
			if err != nil || !slices.Equal(visits, slices.Repeat([]int{1}, n)) {
				t.Fatalf("%d workers and %d numbers: got %v, %v", workers, n, visits, err)
			}
		}
	}
}

func TestAPartsFailureIsReturned(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	d, failure := &Device{workers: 1}, errors.New("a failure")
	if err := d.InParts(100, func(int, int) error { return failure }); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
	if err := d.InParts(100, func(int, int) error { panic("a panic") }); err == nil || !strings.Contains(err.Error(), "a panic") {
		t.Errorf("got %v", err)
	}
}
