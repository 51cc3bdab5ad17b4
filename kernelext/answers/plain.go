package answers

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/gnnprobe/gnnprobe/kernelext/explorer"
	"github.com/gnnprobe/gnnprobe/kernelext/tidy"
)

// String returns the answer's words for a terminal.
func (a Answer) String() string {
	var paragraphs []string
	for _, part := range a.Words() {
		if part.Table != nil {
			paragraphs = append(paragraphs, Tidy(*part.Table).String())
		} else {
			paragraphs = append(paragraphs, printable(part.Text.String()))
		}
	}
	return strings.Join(paragraphs, "\n\n")
}

// Tidy returns a table of Words as one that a cell can show and save.
func Tidy(t explorer.Table) *tidy.Table {
	plain := tidy.New(t.Columns...)
	for _, row := range t.Rows {
		var cells []any
		for _, cell := range row {
			cells = append(cells, printable(cell.String()))
		}
		plain.Add(cells...)
	}
	return plain.Caption(printable(t.Caption))
}

// printable spells out the control characters in a user's names, which a terminal would obey.
func printable(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
