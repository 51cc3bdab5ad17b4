package datasets

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"codeberg.org/sbinet/npyio/npy/float16"

	"github.com/gnnprobe/gnnprobe/internal/table"
)

// ndarray is an array of numbers or of text.
type ndarray struct {
	name    string
	shape   []int
	fortran bool
	length  int
	number  func(i int) float64 // nil for text
	text    func(i int) string
}

// size treats a list as one column.
func (x *ndarray) size() (rows, columns int) {
	if len(x.shape) == 2 {
		return x.shape[0], x.shape[1]
	}
	return x.length, 1
}

func (x *ndarray) at(row, column int) float64 {
	rows, columns := x.size()
	if x.fortran {
		return x.number(column*rows + row)
	}
	return x.number(row*columns + column)
}

func (x ndarray) transposed() *ndarray {
	if len(x.shape) == 2 {
		x.shape, x.fortran = []int{x.shape[1], x.shape[0]}, !x.fortran
	}
	return &x
}

// all reports whether every number passes a test.
func (x *ndarray) all(passes func(float64) bool) bool {
	for i := range x.length {
		if !passes(x.number(i)) {
			return false
		}
	}
	return true
}

func (x *ndarray) isBinary() bool {
	return x.all(func(value float64) bool { return value == 0 || value == 1 })
}

func (x *ndarray) texts() []string {
	texts := make([]string, x.length)
	for i := range texts {
		texts[i] = table.AsRead(strings.ToValidUTF8(x.text(i), "\ufffd"))
	}
	return texts
}

// A header is a Python dictionary, which may be spelt in many ways. The npyio
// library reads one spelling only, and trusts the shape that it claims.
var (
	npyType    = regexp.MustCompile(`['"]descr['"]\s*:\s*['"]([<>|=]?)([biufSU])([1-9]\d{0,5})['"]`)
	npyFortran = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*True`)
	npyShape   = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([\d\s,L]*)\)`)
)

// decodeNPY returns nil for an array of pickled objects or of records.
func decodeNPY(file []byte) (*ndarray, error) {
	const magic = "\x93NUMPY"
	if len(file) < 12 || string(file[:len(magic)]) != magic {
		return nil, errors.New("it is not a NumPy array")
	}
	start, length := 12, int(binary.LittleEndian.Uint32(file[8:]))
	if version := file[len(magic)]; version == 1 {
		start, length = 10, int(binary.LittleEndian.Uint16(file[8:]))
	}
	if length > min(len(file)-start, math.MaxUint16) {
		return nil, errors.New("it is not a NumPy array")
	}
	header, data := string(file[start:start+length]), file[start+length:]
	kind, shape := npyType.FindStringSubmatch(header), npyShape.FindStringSubmatch(header)
	if shape == nil {
		return nil, errors.New("its header is damaged")
	}
	if kind == nil {
		return nil, nil
	}
	width, _ := strconv.Atoi(kind[3])
	if kind[2] == "U" {
		width *= 4
	}
	x, claimed := &ndarray{fortran: npyFortran.MatchString(header), length: len(data) / width}, float64(width)
	for axis := range strings.FieldsFuncSeq(shape[1], func(r rune) bool { return r < '0' || r > '9' }) {
		n, _ := strconv.Atoi(axis) // one that is too large becomes the largest int
		x.shape, claimed = append(x.shape, n), claimed*float64(n)
	}
	if claimed != float64(len(data)) || slices.ContainsFunc(x.shape, func(n int) bool { return n > math.MaxInt32 }) {
		return nil, fmt.Errorf("its header claims the shape %v, but it has %d bytes", x.shape, len(data))
	}
	var order binary.ByteOrder = binary.LittleEndian
	if kind[1] == ">" {
		order = binary.BigEndian
	}
	switch decode := numberTypes[kind[2]+kind[3]]; {
	case kind[2] == "S":
		x.text = func(i int) string { return strings.TrimRight(string(data[i*width:][:width]), "\x00") }
	case kind[2] == "U":
		letters := decoded[rune](data, order)
		x.text = func(i int) string { return strings.TrimRight(string(letters[i*width/4:][:width/4]), "\x00") }
	case decode == nil:
		return nil, fmt.Errorf("its type %s is not supported", kind[2]+kind[3])
	default:
		decode(x, data, order)
	}
	return x, nil
}

var numberTypes = map[string]func(*ndarray, []byte, binary.ByteOrder){
	"i1": setNumbers[int8], "i2": setNumbers[int16], "i4": setNumbers[int32], "i8": setNumbers[int64],
	"u1": setNumbers[uint8], "u2": setNumbers[uint16], "u4": setNumbers[uint32], "u8": setNumbers[uint64],
	"b1": setNumbers[uint8], "f2": setHalves, "f4": setNumbers[float32], "f8": setNumbers[float64],
}

type npyNumber interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64
}

func decoded[T npyNumber](data []byte, order binary.ByteOrder) []T {
	values := make([]T, len(data)/binary.Size(T(0)))
	_, _ = binary.Decode(data, order, values) // the values fit the data
	return values
}

func setNumbers[T npyNumber](x *ndarray, data []byte, order binary.ByteOrder) {
	values := decoded[T](data, order)
	x.number = func(i int) float64 { return float64(values[i]) }
	x.text = func(i int) string { return fmt.Sprint(values[i]) }
}

func setHalves(x *ndarray, data []byte, order binary.ByteOrder) {
	x.number = func(i int) float64 { return float64(float16.Float16Frombits(order.Uint16(data[2*i:])).Float32()) }
	x.text = func(i int) string { return fmt.Sprint(x.number(i)) }
}
