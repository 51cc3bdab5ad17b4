package datasets

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gnnprobe/gnnprobe/internal/table"
)

var missingMarks = []string{"", "nan", "na", "n/a", "#n/a", "<na>", "null", "?"}

// isMissing reports whether text is a usual way to write that there is no value.
func isMissing(text string) bool { return slices.Contains(missingMarks, strings.ToLower(text)) }

func isNumeral(text string) bool {
	_, ok := table.Parse(text)
	return ok
}

func isWord(text string) bool { return !isNumeral(text) }

func isFraction(text string) bool {
	x, ok := table.Parse(text)
	return ok && x != math.Trunc(x)
}

// parseCell reads a number, or true or false.
func parseCell(text string) (float64, bool) {
	if x, ok := table.Parse(text); ok {
		return x, true
	}
	if strings.EqualFold(text, "true") {
		return 1, true
	}
	return 0, strings.EqualFold(text, "false")
}

// countsFrom reports whether the cells are first, first+1 and so on.
func countsFrom(first int, cells []string) bool {
	for i, cell := range cells {
		if cell != strconv.Itoa(first+i) {
			return false
		}
	}
	return len(cells) > 1
}

func isCounter(cells []string) bool { return countsFrom(0, cells) || countsFrom(1, cells) }

// wordsAboveNumbers reports whether the first row stands out as a header.
func wordsAboveNumbers(rows [][]string) bool {
	return len(rows) > 1 && !slices.ContainsFunc(rows[0], isNumeral) && slices.ContainsFunc(rows[1], isNumeral)
}

// distinct returns the different texts, in ascending order.
func distinct(texts []string) []string {
	seen := map[string]bool{}
	for _, text := range texts {
		seen[text] = true
	}
	return slices.Sorted(maps.Keys(seen))
}
