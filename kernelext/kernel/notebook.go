package kernel

import (
	"encoding/json"
	"errors"
	"fmt"
	"go/parser"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// notebook is an .ipynb file, with everything in it kept.
type notebook struct {
	Cells    []map[string]any `json:"cells"`
	Metadata map[string]any   `json:"metadata"`
	Format   int              `json:"nbformat"`
	Minor    int              `json:"nbformat_minor"`
}

func parseNotebook(text []byte) (*notebook, error) {
	var n notebook
	if err := json.Unmarshal(text, &n); err != nil {
		return nil, err
	}
	if n.Format != 4 {
		return nil, errors.New("it is not in nbformat 4")
	}
	return &n, nil
}

// code returns a code cell's source, which may be stored whole or by the line.
func code(cell map[string]any) string {
	if cell["cell_type"] != "code" {
		return ""
	}
	if lines, split := cell["source"].([]any); split {
		return fmt.Sprint(lines...) // adds no spaces between strings
	}
	text, _ := cell["source"].(string)
	return text
}

// set changes the first line of code that gives a variable or a constant its
// value. The new value is a Go expression, or plain text where the old one is a string.
func (n *notebook) set(name, value string) error {
	const (
		declaration = `^\s*(?:var |const )?%s(?: +[\w.\[\]*]+)?\s*:?= *` // with or without a type
		old         = `"(?:[^"\\\n]|\\.)*"|.*?`
		comment     = `(?:\s*//.*)?$`
	)
	knob := regexp.MustCompile(`(?m)` + fmt.Sprintf(declaration, regexp.QuoteMeta(name)) + `(` + old + `)` + comment)
	for _, cell := range n.Cells {
		source := code(cell)
		at := knob.FindStringSubmatchIndex(source)
		if at == nil {
			continue
		}
		start, end := at[2], at[3]
		value, err := inPlaceOf(source[start:end], value)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		cell["source"] = source[:start] + value + source[end:]
		return nil
	}
	return fmt.Errorf("no cell has a line %q to change", name+" = ...")
}

// inPlaceOf writes a value so that it has the type of the old one.
func inPlaceOf(old, value string) (string, error) {
	if _, err := strconv.Unquote(old); err == nil {
		return strconv.Quote(value), nil
	}
	if _, err := parser.ParseExpr(old); err != nil {
		return "", errors.New("its value goes on past its line, and can only be changed in the notebook")
	}
	if _, err := parser.ParseExpr(value); err != nil {
		return "", fmt.Errorf("the value %q is not a Go expression", value)
	}
	_, oldNotNumber := strconv.ParseFloat(old, 64)
	_, oldNotWhole := strconv.Atoi(old)
	if _, notWhole := strconv.Atoi(value); oldNotNumber == nil && oldNotWhole != nil && notWhole == nil {
		value += ".0" // or else gamma := 4 would be an int
	}
	return value, nil
}

// endWithProvenance adds that cell, unless the notebook has it.
func (n *notebook) endWithProvenance() {
	const call = "show.Provenance()"
	if slices.ContainsFunc(n.Cells, func(cell map[string]any) bool { return strings.Contains(code(cell), call) }) {
		return
	}
	cell := map[string]any{"cell_type": "code", "source": "%%\n" + call, "metadata": map[string]any{}, "outputs": []any{}, "execution_count": nil}
	if n.Minor >= 5 { // earlier formats forbid ids
		cell["id"] = "gnnprobe-provenance"
	}
	n.Cells = append(n.Cells, cell)
}

// dropProgress removes the empty outputs that finished progress bars leave.
func (n *notebook) dropProgress() {
	for _, cell := range n.Cells {
		if outputs, found := cell["outputs"].([]any); found {
			cell["outputs"] = slices.DeleteFunc(outputs, func(output any) bool {
				fields, _ := output.(map[string]any)
				return fmt.Sprint(fields["data"]) == "map[text/html:[<span></span>]]"
			})
		}
	}
}
