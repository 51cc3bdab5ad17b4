// Package table reads delimited text as people and spreadsheets save it.
package table

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

// MaxBytes is the size of the largest file read, after decompression.
const MaxBytes = 2 << 30

// ErrTooLarge is the error for a file of over MaxBytes.
var ErrTooLarge = fmt.Errorf("the file is over the limit of %d GB", MaxBytes>>30)

// Table is delimited text whose layout has been found. Its fields come without
// the spaces around them, and in Unicode's composed form, NFC.
type Table struct {
	// Header is nil if there is none. Line is its line, counted from 1.
	Header []string
	Line   int
	// Separator is a space for any run of spaces and tabs.
	Separator byte
	// Width is the number of columns.
	Width int
	// Title is the number of rows skipped above the table, and Comments the
	// number of comment lines that Each has skipped within it.
	Title, Comments int

	text   string
	start  position
	needed int // the fewest fields that a row may have
}

// Open finds the separator, and the header if isHeader accepts one of the first rows.
func Open(data []byte, isHeader func(names []string) bool) (*Table, error) {
	text, err := Decode(data)
	if err = cmp.Or(err, checkLineLengths(text)); err != nil {
		return nil, err
	}
	t := &Table{text: text}
	if err := t.findHeader(head(text), isHeader); err != nil {
		return nil, err
	}
	if t.Header == nil {
		t.findColumns(head(text))
	}
	return t, nil
}

func (t *Table) setHeader(names []string, end position) {
	t.Header, t.Line, t.start, t.Width, t.needed = names, end.lines, end, len(names), len(names)
}

// First returns up to n rows, as far as they can be read.
func (t Table) First(n int) (rows [][]string) {
	_ = t.Each(func(row []string, _ int) error { // the caller meets the error when it reads on
		if rows = append(rows, slices.Clone(row)); len(rows) == n {
			return io.EOF
		}
		return nil
	})
	return rows
}

// PromoteFirst makes the first row the header.
func (t *Table) PromoteFirst() {
	s := newScanner(t.text, t.Separator, t.start)
	_ = t.each(s, func(row []string, _ int) error { // as in First
		t.setHeader(slices.Clone(row), s.position)
		return io.EOF
	})
}

// Each calls visit with each row, which is valid during the call, and puts the
// line into any error. It skips empty rows and comments. A line that starts
// with # or % is a comment if a space follows, or if it could not be a row.
func (t *Table) Each(visit func(row []string, line int) error) error {
	return t.each(newScanner(t.text, t.Separator, t.start), visit)
}

func (t *Table) each(s *scanner, visit func(row []string, line int) error) error {
	for !s.done() {
		number := s.lines + 1
		line, row, err := s.next()
		whole := err == nil && fits(row, t.needed, t.Width)
		switch {
		case IsMarked(line) && (isComment(line) || !whole || filled(row) == 1 && t.Width > 1):
			t.Comments++
		case err != nil:
			return fmt.Errorf("line %d: %w", number, err)
		case filled(row) == 0:
		case !whole && t.Header == nil:
			return fmt.Errorf("line %d has %d fields, but most rows have %d", number, len(row), t.Width)
		case !whole:
			return fmt.Errorf("line %d has %d fields, but the header has %d", number, len(row), t.Width)
		default:
			if err := visit(row[:min(len(row), t.Width)], number); err != nil {
				return fmt.Errorf("line %d: %w", number, err)
			}
		}
	}
	return nil
}

// fits refuses a surplus field, which may be the half of a number after its decimal comma.
func fits(row []string, needed, width int) bool { return len(row) >= needed && filled(row) <= width }

var withoutPunctuation = strings.NewReplacer(" ", "", "_", "", "-", "", ".", "")

// Key returns a column's name without its letter case and what parts its words.
func Key(name string) string { return strings.ToLower(withoutPunctuation.Replace(AsRead(name))) }

// Find returns the place of the first of the names that the header has, or -1.
// A column spelt exactly so comes before one with the same Key.
func Find(header []string, names ...string) int {
	for _, name := range names {
		if i := slices.Index(header, name); i >= 0 {
			return i
		}
		key := Key(name)
		if i := slices.IndexFunc(header, func(column string) bool { return len(column) >= len(key) && Key(column) == key }); i >= 0 {
			return i
		}
	}
	return -1
}

// ReadAll returns r's bytes, unless there are over MaxBytes.
func ReadAll(r io.Reader) ([]byte, error) {
	var data bytes.Buffer
	if file, isFile := r.(*os.File); isFile {
		info, err := file.Stat()
		if err != nil {
			return nil, err
		}
		if info.Size() > MaxBytes {
			return nil, ErrTooLarge
		}
		data.Grow(int(info.Size()) + bytes.MinRead)
	}
	_, err := data.ReadFrom(io.LimitReader(r, MaxBytes+1))
	if data.Len() > MaxBytes {
		return nil, ErrTooLarge
	}
	return data.Bytes(), err
}

// Read calls visit with the named columns of each row. The header must have
// them all, in any order.
func Read(r io.Reader, columns []string, visit func(row []string) error) error {
	data, err := ReadAll(r)
	if err != nil {
		return err
	}
	placesIn := func(header []string) (places []int) {
		for _, column := range columns {
			places = append(places, Find(header, column))
		}
		return places
	}
	t, err := Open(data, func(names []string) bool { return !slices.Contains(placesIn(names), -1) })
	if err != nil {
		return fmt.Errorf("reading a table with the header %s: %w", strings.Join(columns, ", "), err)
	}
	if t.Header == nil {
		return fmt.Errorf("none of the first %d rows is a header with the columns %s", sampleRows, strings.Join(columns, ", "))
	}
	places, picked := placesIn(t.Header), make([]string, len(columns))
	t.needed = slices.Max(places) + 1
	return t.Each(func(row []string, _ int) error {
		for i, place := range places {
			picked[i] = row[place]
		}
		return visit(picked)
	})
}
