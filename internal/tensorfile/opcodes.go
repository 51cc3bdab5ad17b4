package tensorfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
)

// argument is what follows a pickle's opcode.
type argument struct {
	fixed   int // bytes
	counted int // bytes of a little-endian count, and then that many
	lines   int
}

// arguments has the opcodes that Python writes under protocols 2 to 5, less
// those for extensions and for buffers outside the pickle.
var arguments = func() map[byte]argument {
	all := map[byte]argument{}
	for opcodes, a := range map[string]argument{
		"()012NQR]abestu}\x81\x85\x86\x87\x88\x89\x8f\x90\x91\x92\x93\x94": {},
		"Khq\x80": {fixed: 1}, "M": {fixed: 2}, "Jjr": {fixed: 4}, "G": {fixed: 8},
		"CU\x8a\x8c": {counted: 1}, "BTX\x8b": {counted: 4}, "\x8d\x8e\x96": {counted: 8},
		"c": {lines: 2},
	} {
		for _, opcode := range []byte(opcodes) {
			all[opcode] = a
		}
	}
	return all
}()

// checkLengths refuses a pickle that claims more bytes than it has, since the
// unpickler would make room for them first.
func checkLengths(data []byte) error {
	const stop, frame = '.', 0x95
	errCut := errors.New("its pickle claims more data than it holds")
	for len(data) > 0 && data[0] != stop {
		opcode := data[0]
		a, known := arguments[opcode]
		if opcode == frame { // it counts the opcodes that follow, which are checked in turn
			a = argument{counted: 8}
		} else if !known {
			return fmt.Errorf("its pickle has the opcode %#x, which a state dict does not need", opcode)
		}
		if len(data) < 1+a.fixed+a.counted {
			return errCut
		}
		var count [8]byte
		copy(count[:], data[1:][:a.counted])
		data = data[1+a.fixed+a.counted:]
		n := binary.LittleEndian.Uint64(count[:])
		if n > uint64(len(data)) {
			return errCut
		}
		if opcode != frame {
			data = data[n:]
		}
		for range a.lines {
			_, data, _ = bytes.Cut(data, []byte("\n"))
		}
	}
	return nil
}
