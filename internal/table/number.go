package table

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Number reads a finite number, with a decimal point or a decimal comma.
func Number(text string) (float64, error) {
	x, ok := Parse(text)
	switch {
	case !ok:
		return 0, fmt.Errorf("%q is not a finite number", text)
	case couldBeThousands(text, ','):
		return 0, thousandsOrDecimals(text)
	}
	return x, nil
}

// Parse is Number with every comma taken as a decimal one. Marks tells whether
// that was right.
func Parse(text string) (x float64, ok bool) {
	if len(text) == 1 {
		return float64(text[0] - '0'), text[0]-'0' <= 9
	}
	if text == "" || strings.IndexByte(text, '_') >= 0 { // Go would read 1_2 as 12
		return 0, false
	}
	x, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	return x, err == nil && !math.IsNaN(x) && !math.IsInf(x, 0)
}

// couldBeThousands reports whether a number is written like 1,234.
func couldBeThousands(number string, mark byte) bool {
	number = strings.TrimLeft(number, "+-")
	i := len(number) - 4
	return i >= 1 && i <= 3 && number[i] == mark && number[0] != '0' && !strings.ContainsAny(number, "eE")
}

func thousandsOrDecimals(text string) error {
	return fmt.Errorf("the mark in %q could be for thousands or decimals: write nothing between thousands, or a fourth decimal", text)
}

// Marks gathers how a column writes its numbers, since a 0,25 anywhere shows
// what 1,234 means. The zero value has seen none.
type Marks struct{ point, comma marked }

// marked has the first number whose mark is surely decimal, and the first
// whose mark could part thousands.
type marked struct{ sure, doubtful cell }

type cell struct {
	text string
	line int
}

// See notes a text that Parse accepted.
func (m *Marks) See(number string, line int) {
	if len(number) > 1 {
		m.point.see(number, '.', line)
		m.comma.see(number, ',', line)
	}
}

func (m *marked) see(number string, mark byte, line int) {
	switch {
	case m.sure.line > 0 || strings.IndexByte(number, mark) < 0:
	case !couldBeThousands(number, mark):
		m.sure = cell{number, line}
	case m.doubtful.line == 0:
		m.doubtful = cell{number, line}
	}
}

// CheckMarks returns an error for a number like 1,234 that its table's columns
// leave in doubt. A point is decimal unless the table has decimal commas, or
// the semicolons that come with them.
func (t *Table) CheckMarks(columns []Marks) error {
	var points, commas bool
	for _, m := range columns {
		points, commas = points || m.point.sure.line > 0, commas || m.comma.sure.line > 0
	}
	for _, m := range columns {
		if c := m.comma.doubtful; c.line > 0 && m.comma.sure.line == 0 && (points || !commas) {
			return fmt.Errorf("line %d: %w", c.line, thousandsOrDecimals(c.text))
		}
		if c := m.point.doubtful; c.line > 0 && m.point.sure.line == 0 && (commas || t.Separator == ';' && !points) {
			return fmt.Errorf("line %d: %w", c.line, thousandsOrDecimals(c.text))
		}
	}
	return nil
}
