//go:build !goexperiment.simd

package device

// SIMD reports whether the Go backend was built with its vector kernels.
const SIMD = false
