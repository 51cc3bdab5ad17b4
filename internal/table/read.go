package table

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
)

// MaxBytes is the size of the largest file read, after decompression.
const MaxBytes = 2 << 30

var errTooLarge = fmt.Errorf("the file is over the limit of %d GB", MaxBytes>>30)

// ReadAll returns r's bytes, unless there are over MaxBytes.
func ReadAll(r io.Reader) ([]byte, error) {
	var data bytes.Buffer
	if file, isFile := r.(*os.File); isFile {
		if info, err := file.Stat(); err != nil || info.Size() > MaxBytes {
			return nil, cmp.Or(err, errTooLarge)
		} else if info.Mode().IsRegular() {
			data.Grow(int(info.Size()) + bytes.MinRead)
		}
	}
	_, err := data.ReadFrom(io.LimitReader(r, MaxBytes+1))
	if data.Len() > MaxBytes {
		return nil, errTooLarge
	}
	return data.Bytes(), err
}

// Row has the fields that Read was asked for, in that order.
type Row struct {
	Fields []string
	line   int
	marks  *Marks

	header, whole []string
}

// Optional returns the field of a column that Read was not asked for, or "" if there is none.
func (r Row) Optional(column string) string {
	if i := Find(r.header, column); i >= 0 && i < len(r.whole) {
		return r.whole[i]
	}
	return ""
}

// Number reads a field as a number. Read fails in the end if its mark is in doubt.
func (r Row) Number(field int) (float64, error) {
	x, ok := Parse(r.Fields[field])
	if !ok {
		return 0, fmt.Errorf("%q is not a finite number", r.Fields[field])
	}
	r.marks.See(r.Fields[field], r.line)
	return x, nil
}

// Read calls visit with the named columns of each row. The header must have
// them all, in any order.
func Read(r io.Reader, columns []string, visit func(Row) error) error {
	data, err := ReadAll(r)
	if err != nil {
		return err
	}
	text, err := Decode(data, encoding.Nop)
	if err != nil {
		return err
	}
	placesIn := func(header []string) (places []int) {
		for _, column := range columns {
			places = append(places, Find(header, column))
		}
		return places
	}
	t, err := Open(text, func(names []string) bool { return !slices.Contains(placesIn(names), -1) })
	if err != nil {
		return err
	}
	places, picked, marks := placesIn(t.Header), make([]string, len(columns)), &Marks{}
	if slices.Contains(places, -1) {
		return fmt.Errorf("none of the first %d rows is a header with the columns %s", sampleRows, strings.Join(columns, ", "))
	}
	t.needed = slices.Max(places) + 1
	err = t.Each(func(row []string, line int) error {
		for i, place := range places {
			picked[i] = row[place]
		}
		return visit(Row{picked, line, marks, t.Header, row})
	})
	return cmp.Or(err, marks.Check(t.Separator))
}
