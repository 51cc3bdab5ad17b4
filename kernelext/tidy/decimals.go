package tidy

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
)

// tiny is the size below which a number is written with an exponent, and does
// not lengthen the rest of its column.
const tiny = 1e-5

// Format returns a value as it shows alone. A float has one decimal, or two
// significant digits if it is under 1. For anything else, give a string.
func Format(value any) string {
	if s, isSpread := value.(Spread); isSpread {
		return s.String()
	}
	x, _ := number(value)
	switch {
	case value == nil || isFractional(value) && math.IsNaN(x):
		return ""
	case !isFractional(value):
		return fmt.Sprint(value)
	case x != 0 && math.Abs(x) < 1:
		return strconv.FormatFloat(x, 'g', 2, 64)
	}
	return strconv.FormatFloat(x, 'f', 1, 64)
}

func isFractional(value any) bool {
	_, isSpread := value.(Spread)
	return isSpread || reflect.ValueOf(value).CanFloat()
}

// decimals returns each column's number of decimals. Columns of one measure share it.
func (t *Table) decimals() []int {
	values := map[string][]any{}
	for _, row := range t.rows {
		for c, h := range t.headers {
			values[h.measure] = append(values[h.measure], row[c])
		}
	}
	shared := map[string]int{}
	for measure, all := range values {
		shared[measure] = decimalsFor(all)
	}
	decimals := make([]int, len(t.headers))
	for c, h := range t.headers {
		decimals[c] = shared[h.measure]
	}
	return decimals
}

// decimalsFor returns the most decimals that any of the values needs. It stops
// at four digits in the largest, unless the smallest would then show as 0.
func decimalsFor(values []any) int {
	needed, smallest, largest := 0, 1.0, tiny
	for _, value := range values {
		x, _ := number(value)
		size := math.Abs(x)
		if math.IsNaN(size) || math.IsInf(size, 0) {
			continue
		}
		needed = max(needed, decimalsNeeded(value, size))
		if size >= tiny {
			smallest, largest = min(smallest, size), max(largest, size)
		}
	}
	return min(needed, max(firstDigit(largest)+3, firstDigit(smallest)))
}

func decimalsNeeded(value any, size float64) int {
	_, isSpread := value.(Spread)
	switch {
	case !isFractional(value) || isSpread && size >= 100:
		return 0
	case size >= 1 || size < tiny:
		return 1
	}
	twoDigits := firstDigit(size) + 1
	if !isSpread && strings.HasSuffix(strconv.FormatFloat(size, 'f', twoDigits, 64), "0") {
		return twoDigits - 1
	}
	return twoDigits
}

// firstDigit returns the decimal place of the first significant digit: 2 for 0.03, and -1 for 30.
func firstDigit(size float64) int { return -int(math.Floor(math.Log10(size))) }

// formatTo is Format with a number of decimals. A deviation too small for them
// reads like "± <0.1".
func formatTo(decimals int, value any) string {
	x, isNumber := number(value)
	switch {
	case isNumber && math.IsNaN(x):
		return ""
	case !isNumber || decimals == 0 && !isFractional(value):
		return Format(value)
	}
	fixed := func(x float64) string { return strconv.FormatFloat(x, 'f', decimals, 64) }
	s, _ := value.(Spread)
	switch step := math.Pow10(-decimals); {
	case x != 0 && math.Abs(x) < tiny && s.SD == 0:
		return fmt.Sprintf("%.1e", x)
	case x != 0 && math.Abs(x) < tiny:
		return fmt.Sprintf("%.1e ± %.1e", x, s.SD)
	case s.SD == 0:
		return fixed(x)
	case s.SD <= step/2:
		return fixed(x) + " ± <" + fixed(step)
	}
	return fixed(x) + " ± " + fixed(s.SD)
}
