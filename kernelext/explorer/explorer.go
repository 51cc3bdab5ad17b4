// Package explorer writes one HTML page in which any of thousands of entries can be
// looked up by id. The page loads nothing else.
//
// An entry is text, tables and pictures, and may be about anything: package answers
// makes one for each explained node. No text of an entry is ever read as markup.
package explorer

import (
	"strings"

	"github.com/gnnprobe/gnnprobe/kernelext/figure"
)

// Page is the content of an explorer.
type Page struct {
	Title string
	// About has the paragraphs at the foot of the page, which say how to read an entry.
	About []string
	// Noun is what an entry is about, such as "node".
	Noun string
	// IDs has each entry's. They must differ, and the page opens on the first.
	IDs []string
	// Entry returns the parts of the entry with the i-th id. It is called from several goroutines at once.
	Entry func(i int) ([]Part, error)
}

// Part is one piece of an entry. One of its fields is set.
type Part struct {
	Text  Text   `json:"text,omitempty"`
	Table *Table `json:"table,omitzero"`
	// Pictures stand side by side where there is room. A dot leads to the entry with its id, if there is one.
	Pictures []figure.Sketch `json:"pictures,omitempty"`
}

// Text is a paragraph, or a table's cell.
type Text []Span

// Span is some text. It leads to the entry whose id is To, if the page has one.
type Span struct {
	Text string `json:"text"`
	To   string `json:"to,omitzero"`
}

// String returns the text without its links.
func (t Text) String() string {
	var b strings.Builder
	for _, span := range t {
		b.WriteString(span.Text)
	}
	return b.String()
}

// Table has a Text for each column in each row.
type Table struct {
	Caption string   `json:"caption"`
	Columns []string `json:"columns"`
	Rows    [][]Text `json:"rows"`
}
