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

// checkOutput refuses to write a result over one of its own inputs.
func checkOutput(out string, inputs ...string) error {
	target, err := os.Stat(out)
	if err != nil {
		return nil //nolint:nilerr // nothing is there to lose
	}
	for _, input := range inputs {
		if source, err := os.Stat(input); err == nil && os.SameFile(source, target) {
			return fmt.Errorf("--out would overwrite the input %s", input)
		}
	}
	return nil
}
