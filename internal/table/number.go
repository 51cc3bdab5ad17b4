package table

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Parse reads a number that is finite in 32 bits. It takes a point or a comma
// as the decimal mark, and Marks tells whether that was right.
func Parse(text string) (x float64, ok bool) {
	if len(text) == 1 {
		return float64(text[0] - '0'), text[0]-'0' <= 9
	}
	if text == "" || strings.IndexByte(text, '_') >= 0 { // Go would read 1_2 as 12
		return 0, false
	}
	x, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	return x, err == nil && math.Abs(x) <= math.MaxFloat32
}

var writtenAsFloat = regexp.MustCompile(`^-?\d+([.,]0+|(\.\d+)?[eE]\+\d+)$`)

// Whole returns 12 for the 12.0 of pandas and the 1.2e+01 of NumPy, and any
// other text as it is.
func Whole(text string) string {
	if len(text) > 2 && text[0] <= '9' && strings.ContainsAny(text, ".,+") && writtenAsFloat.MatchString(text) {
		if x, ok := Parse(text); ok && x == math.Trunc(x) && math.Abs(x) < 1<<53 {
			return strconv.FormatInt(int64(x), 10)
		}
	}
	return text
}

// Marks gathers how a table writes its numbers, since a 0,25 anywhere shows
// what 1,234 means. The zero value has seen none.
type Marks struct{ point, comma mark }

type mark struct {
	isDecimal bool   // in some number, for sure
	doubtful  string // the first number in which it could part thousands
	line      int
}

// See notes a text that Parse accepted.
func (m *Marks) See(number string, line int) {
	number = strings.TrimLeft(number, "+-")
	used, i := &m.point, strings.IndexByte(number, '.')
	if i < 0 {
		used, i = &m.comma, strings.IndexByte(number, ',')
	}
	switch {
	case i < 0:
	case i == 0 || i > 3 || i != len(number)-4 || number[0] == '0' || strings.ContainsAny(number, "eE"):
		used.isDecimal = true
	case used.doubtful == "":
		used.doubtful, used.line = number, line
	}
}

// Check returns an error for a number like 1,234 that the others leave in doubt.
// A point is decimal unless the table has decimal commas, or the semicolons that
// come with them.
func (m *Marks) Check(separator byte) error {
	doubt := m.comma
	if m.comma.doubtful == "" || m.comma.isDecimal && !m.point.isDecimal {
		doubt = m.point
		if doubt.doubtful == "" || !m.comma.isDecimal && (doubt.isDecimal || separator != ';') {
			return nil
		}
	}
	return fmt.Errorf("line %d: the mark in %q could be for thousands or decimals: "+
		"write nothing between thousands, or a fourth decimal", doubt.line, doubt.doubtful)
}
