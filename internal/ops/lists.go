package ops

import (
	"math/bits"
	"slices"

	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// Padded returns the length to which an axis of n entries is padded on d. It
// is never 0. An accelerator takes as long over a few entries as over thousands,
// so there the small lengths are few.
func Padded(d *device.Device, n int) int {
	const least, small = 1 << 12, 1 << 16
	switch {
	case !d.FixedShapes():
		return max(n, 1)
	case d.Accelerated() && n < small:
		return RoundUp(n+1, 1, least)
	}
	return RoundUp(n+1, 4, 64)
}

// RoundUp returns the least size that holds n, among so many sizes for each
// doubling, which are all multiples of unit. Both must be powers of 2.
func RoundUp(n, sizes, unit int) int {
	step := max(1<<bits.Len(uint(n))/(2*sizes), unit)
	return (n + step - 1) / step * step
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
