package tidy

import (
	"encoding/csv"
	"fmt"
	"html"
	"io"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/gnnprobe/gnnprobe/internal/table"
)

// Format returns a value as tables show it. A float has one decimal, or two
// significant digits if it is under 1. For anything else, give a string.
func Format(value any) string {
	if s, isSpread := value.(Spread); isSpread {
		return s.String()
	}
	x, _ := number(value)
	switch isFloat := reflect.ValueOf(value).CanFloat(); {
	case value == nil || isFloat && math.IsNaN(x):
		return ""
	case !isFloat:
		return fmt.Sprint(value)
	case x != 0 && math.Abs(x) < 1:
		return strconv.FormatFloat(x, 'g', 2, 64)
	}
	return strconv.FormatFloat(x, 'f', 1, 64)
}

// shown returns the rows as text. A row's name is left out where it repeats
// the one above.
func (t *Table) shown(escape func(string) string) [][]string {
	rows := make([][]string, len(t.rows))
	for r, values := range t.rows {
		for c, value := range values {
			if r > 0 && c < t.keys-1 && slices.EqualFunc(values[:c+1], t.rows[r-1][:c+1], same) {
				value = nil
			}
			rows[r] = append(rows[r], escape(Format(value)))
		}
	}
	return rows
}

// span is a header that covers some columns.
type span struct {
	text    string
	columns int
}

// headerRows returns the headers, the outermost groups first.
func (t *Table) headerRows() (rows [][]span) {
	depth := 0
	for _, header := range t.headers {
		depth = max(depth, len(header))
	}
	for level := range depth {
		var (
			row      []span
			previous []string
		)
		for _, header := range t.headers {
			path := append(make([]string, depth-len(header)), header...)[:level+1]
			if level < depth-1 && slices.Equal(path, previous) {
				row[len(row)-1].columns++
			} else {
				row = append(row, span{path[level], 1})
			}
			previous = path
		}
		rows = append(rows, row)
	}
	return rows
}

// alignments returns right for each column of numbers, and left for the others.
func (t *Table) alignments(left, right string) []string {
	sides := slices.Repeat([]string{left}, len(t.headers))
	for _, values := range t.rows {
		for c, value := range values {
			if _, isNumber := number(value); isNumber {
				sides[c] = right
			}
		}
	}
	return sides
}

// HTML returns the table with inline styles, which an untrusted notebook keeps.
func (t *Table) HTML() string {
	var b strings.Builder
	sides, headers := t.alignments("left", "right;white-space:nowrap"), t.headerRows()
	b.WriteString(`<table style="margin:0.5em 0;table-layout:auto"><thead>`)
	for level, row := range headers {
		b.WriteString("<tr>")
		for c, s := range row {
			side := "center"
			if level == len(headers)-1 {
				side = strings.TrimSuffix(sides[c], ";white-space:nowrap")
			} else if s.text != "" {
				side += ";border-bottom:1px solid #aaa"
			}
			fmt.Fprintf(&b, `<th colspan="%d" style="text-align:%s">%s</th>`, s.columns, side, escapeHTML(s.text))
		}
		b.WriteString("</tr>")
	}
	b.WriteString("</thead><tbody>")
	for _, row := range t.shown(escapeHTML) {
		b.WriteString("<tr>")
		for c, text := range row {
			fmt.Fprintf(&b, `<td style="text-align:%s">%s</td>`, sides[c], text)
		}
		b.WriteString("</tr>")
	}
	return b.String() + "</tbody></table>"
}

// escapeHTML also parts dollar signs, between which Jupyter would typeset TeX.
func escapeHTML(text string) string {
	return strings.ReplaceAll(html.EscapeString(text), "$", "<span>$</span>")
}

var markdownEscapes = strings.NewReplacer(
	`\`, `\\`, "|", `\|`, "*", `\*`, "_", `\_`, "`", "\\`", "[", `\[`, "<", `\<`, "&", `\&`, "$", `\$`, "~", `\~`, "\n", " ", "\r", " ")

// Markdown returns the table in GitHub's dialect, which has no grouped headers.
func (t *Table) Markdown() string {
	header := t.Columns()
	for i, name := range header {
		header[i] = markdownEscapes.Replace(name)
	}
	var b strings.Builder
	for _, row := range slices.Concat([][]string{header, t.alignments("---", "---:")}, t.shown(markdownEscapes.Replace)) {
		b.WriteString("| " + strings.Join(row, " | ") + " |\n")
	}
	return b.String()
}

var latexEscapes = strings.NewReplacer(
	`\`, `\textbackslash{}`, "&", `\&`, "%", `\%`, "$", `\$`, "#", `\#`, "_", `\_`, "{", `\{`, "}", `\}`, "[", "{[}", "*", "{*}",
	"~", `\textasciitilde{}`, "^", `\textasciicircum{}`, "<", `\textless{}`, ">", `\textgreater{}`, "|", `\textbar{}`,
	"±", `$\pm$`, "γ", `$\gamma$`, "\n", " ", "\r", " ")

// LaTeX returns a tabular for the booktabs package.
func (t *Table) LaTeX() string {
	var b strings.Builder
	fmt.Fprintf(&b, "\\begin{tabular}{%s}\n\\toprule\n", strings.Join(t.alignments("l", "r"), ""))
	for _, row := range t.headerRows() {
		var cells []string
		for _, s := range row {
			cell := latexEscapes.Replace(s.text)
			if s.columns > 1 {
				cell = fmt.Sprintf(`\multicolumn{%d}{c}{%s}`, s.columns, cell)
			}
			cells = append(cells, cell)
		}
		b.WriteString(strings.Join(cells, " & ") + " \\\\\n")
	}
	b.WriteString("\\midrule\n")
	for _, row := range t.shown(latexEscapes.Replace) {
		b.WriteString(strings.Join(row, " & ") + " \\\\\n")
	}
	return b.String() + "\\bottomrule\n\\end{tabular}\n"
}

// String returns the table as aligned text.
func (t *Table) String() string {
	var b strings.Builder
	out := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, row := range append([][]string{t.Columns()}, t.shown(strings.NewReplacer("\t", " ", "\n", " ").Replace)...) {
		_, _ = fmt.Fprintln(out, strings.Join(row, "\t")) // a Builder never fails
	}
	_ = out.Flush()
	return strings.TrimRight(b.String(), "\n")
}

// WriteCSV writes numbers in full, and a column of Spreads as two: the mean and
// "name sd". Text that a spreadsheet would run as a formula gets an apostrophe.
func (t *Table) WriteCSV(w io.Writer) error {
	records := make([][]string, 1+len(t.rows))
	for c, name := range t.Columns() {
		hasSpread := slices.ContainsFunc(t.rows, func(values []any) bool { _, is := values[c].(Spread); return is })
		if records[0] = append(records[0], csvField(name)); hasSpread {
			records[0] = append(records[0], csvField(name+" sd"))
		}
		for r, values := range t.rows {
			var sd any
			if s, isSpread := values[c].(Spread); isSpread {
				sd = s.SD
			}
			if records[r+1] = append(records[r+1], csvField(values[c])); hasSpread {
				records[r+1] = append(records[r+1], csvField(sd))
			}
		}
	}
	return csv.NewWriter(w).WriteAll(records)
}

func csvField(value any) string {
	x, isNumber := number(value)
	text := Format(value)
	if isNumber && text != "" {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return table.Guard(text)
}
