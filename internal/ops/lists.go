package ops

import (
	"math/bits"
	"slices"

	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// Padded returns the length to which an axis of n entries is padded on d. It
// is never 0, and with fixed shapes it takes four values for each doubling.
func Padded(d *device.Device, n int) int {
	if !d.FixedShapes() {
		return max(n, 1)
	}
	step := max(1<<bits.Len(uint(n))/8, 64)
	return (n/step + 1) * step
}

// Pad returns list, extended with filler to length n.
func Pad[T any](list []T, n int, filler T) []T {
	if len(list) == n {
		return list
	}
	return slices.Concat(list, slices.Repeat([]T{filler}, n-len(list)))
}

// Reordered returns list[order[0]], list[order[1]] and so on.
func Reordered[T any](list []T, order []int32) []T {
	result := make([]T, len(order))
	for i, from := range order {
		result[i] = list[from]
	}
	return result
}

// Inverse returns where in list each of 0 to n-1 is, or None.
func Inverse(list []int32, n int) []int32 {
	places := slices.Repeat([]int32{None}, n)
	for place, item := range list {
		if item != None {
			places[item] = int32(place)
		}
	}
	return places
}
