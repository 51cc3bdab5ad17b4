package main

import (
	"fmt"
	"io"
	"os"
)

// readFile puts the file's name into any error.
func readFile[T any](path string, read func(io.Reader) (T, error)) (value T, _ error) {
	file, err := os.Open(path)
	if err != nil {
		return value, err
	}
	defer file.Close()
	if value, err = read(file); err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return value, err
}
