package tidy

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"html"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/gnnprobe/gnnprobe/internal/table"
)

// shown returns the rows as text. A row's name is left out where it repeats
// the one above.
func (t *Table) shown(escape func(string) string) [][]string {
	rows, decimals := make([][]string, len(t.rows)), t.decimals()
	for r, values := range t.rows {
		for c, value := range values {
			if r > 0 && c < t.keys-1 && slices.EqualFunc(values[:c+1], t.rows[r-1][:c+1], same) {
				value = nil
			}
			rows[r] = append(rows[r], escape(formatTo(decimals[c], value)))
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
	for _, h := range t.headers {
		depth = max(depth, len(h.path))
	}
	for level := range depth {
		var (
			row      []span
			previous []string
		)
		for _, h := range t.headers {
			path := append(make([]string, depth-len(h.path)), h.path...)
			path[depth-1] = h.withUnit(path[depth-1])
			path = path[:level+1]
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

// captionStyle has a least width, or a narrow table's caption would wrap at every other word.
const captionStyle = "caption-side:top;text-align:left;font-style:italic;padding:0.3em 0;min-width:28em"

// HTML returns the table with inline styles, which an untrusted notebook keeps.
func (t *Table) HTML() string {
	var b strings.Builder
	sides, headers := t.alignments("left", "right;white-space:nowrap"), t.headerRows()
	b.WriteString(`<table style="margin:0.5em 0;table-layout:auto">`)
	if t.caption != "" {
		fmt.Fprintf(&b, `<caption style="%s">%s</caption>`, captionStyle, escapeHTML(t.caption))
	}
	b.WriteString("<thead>")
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
	rows := t.shown(func(text string) string { return text })
	for c, side := range sides {
		if side != "left" {
			lineUpMeans(rows, c)
		}
	}
	for _, row := range rows {
		b.WriteString("<tr>")
		for c, text := range row {
			fmt.Fprintf(&b, `<td style="text-align:%s">%s</td>`, sides[c], escapeHTML(text))
		}
		b.WriteString("</tr>")
	}
	return b.String() + "</tbody></table>"
}

// blanks has a space as wide as each character that is narrower than a digit.
var blanks = map[rune]rune{' ': '\u00a0', '.': '\u2008'}

// lineUpMeans pads a column's numbers on the right, so that those with a short
// deviation or none stand under the other means.
func lineUpMeans(rows [][]string, column int) {
	const digitWide = '\u2007'
	deviation := func(row []string) []rune {
		if at := strings.Index(row[column], " ± "); at >= 0 {
			return []rune(row[column][at:])
		}
		return nil
	}
	longest := deviation(slices.MaxFunc(rows, func(a, b []string) int { return len(deviation(a)) - len(deviation(b)) }))
	for _, row := range rows {
		for _, r := range longest[len(deviation(row)):] {
			row[column] += string(cmp.Or(blanks[r], digitWide))
		}
	}
}

// escapeHTML also parts dollar signs, between which Jupyter would typeset TeX.
func escapeHTML(text string) string {
	return strings.ReplaceAll(html.EscapeString(text), "$", "<span>$</span>")
}

var markdownEscapes = strings.NewReplacer(
	`\`, `\\`, "|", `\|`, "*", `\*`, "_", `\_`, "`", "\\`", "[", `\[`,
	"<", `\<`, "&", `\&`, "$", `\$`, "~", `\~`, "\n", " ", "\r", " ")

// Markdown returns the table in GitHub's dialect, which has no grouped headers.
func (t *Table) Markdown() string {
	header := t.labels()
	for i, name := range header {
		header[i] = markdownEscapes.Replace(name)
	}
	var b strings.Builder
	if t.caption != "" {
		b.WriteString("*" + markdownEscapes.Replace(t.caption) + "*\n\n")
	}
	for _, row := range slices.Concat([][]string{header, t.alignments("---", "---:")}, t.shown(markdownEscapes.Replace)) {
		b.WriteString("| " + strings.Join(row, " | ") + " |\n")
	}
	return b.String()
}

var latexEscapes = strings.NewReplacer(
	`\`, `\textbackslash{}`, "&", `\&`, "%", `\%`, "$", `\$`, "#", `\#`, "_", `\_`, "{", `\{`, "}", `\}`,
	"[", "{[}", "*", "{*}",
	"~", `\textasciitilde{}`, "^", `\textasciicircum{}`, "<", `\textless{}`, ">", `\textgreater{}`, "|", `\textbar{}`,
	"±", `$\pm$`, "γ", `$\gamma$`, "\n", " ", "\r", " ")

// LaTeX returns a tabular for the booktabs package, inside a table environment
// if there is a caption.
func (t *Table) LaTeX() string {
	if t.caption == "" {
		return t.tabular()
	}
	caption := latexEscapes.Replace(t.caption)
	return fmt.Sprintf("\\begin{table}\n\\centering\n\\caption{%s}\n%s\\end{table}\n", caption, t.tabular())
}

func (t *Table) tabular() string {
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
	if t.caption != "" {
		b.WriteString(t.caption + "\n")
	}
	out := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, row := range append([][]string{t.labels()}, t.shown(strings.NewReplacer("\t", " ", "\n", " ").Replace)...) {
		_, _ = fmt.Fprintln(out, strings.Join(row, "\t")) // a Builder never fails
	}
	_ = out.Flush()
	return strings.TrimRight(b.String(), "\n")
}

// WriteCSV writes numbers in full, and a column of Spreads as two: the mean and
// "name sd". Text that a spreadsheet would run as a formula gets an apostrophe.
// The caption and the units are left out, so that the header has the columns' names.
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
