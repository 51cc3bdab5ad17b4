package table

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// spaces, as a separator, stands for any run of spaces and tabs.
const spaces = ' '

// maxLineBytes bounds the room that one row's fields take.
const maxLineBytes = 16 << 20

// position is a place between two lines.
type position struct {
	offset int
	lines  int // how many lie before it
}

// scanner cuts text into rows. A line without quotes is cut where it lies,
// which is several times faster than encoding/csv, and the rest is left to that.
type scanner struct {
	text      string
	separator byte
	position
	fields []string

	rest     strings.Reader
	buffered *bufio.Reader
	quoted   *csv.Reader
}

func newScanner(text string, separator byte, from position) *scanner {
	s := &scanner{text: text, separator: separator, position: from, buffered: bufio.NewReader(nil)}
	s.quoted = csv.NewReader(s.buffered)
	s.quoted.Comma, s.quoted.FieldsPerRecord, s.quoted.TrimLeadingSpace, s.quoted.ReuseRecord = rune(separator), -1, separator != '\t', true
	return s
}

func (s *scanner) done() bool { return s.offset >= len(s.text) }

// next returns a row's first line and its fields, which are valid until the
// next call. After an error the scanner goes on from the following line.
func (s *scanner) next() (line string, fields []string, _ error) {
	start := s.offset
	line, _, _ = strings.Cut(s.text[start:], "\n")
	s.position = position{start + len(line) + 1, s.lines + 1}
	if len(line) > maxLineBytes {
		return line, nil, fmt.Errorf("it is over the limit of %d MB", maxLineBytes>>20)
	}
	if isComment(line) || strings.IndexByte(line, '"') < 0 {
		return line, s.split(line), nil
	}
	s.rest.Reset(s.text[start:])
	s.buffered.Reset(&s.rest)
	before := s.quoted.InputOffset()
	fields, err := s.quoted.Read()
	if parse, failed := errors.AsType[*csv.ParseError](err); failed {
		return line, nil, parse.Err
	}
	end := start + int(s.quoted.InputOffset()-before)
	s.position = position{end, s.lines + strings.Count(s.text[start:end-1], "\n")}
	for i, field := range fields {
		fields[i] = strings.TrimSpace(field)
	}
	return line, fields, err
}

func (s *scanner) split(line string) []string {
	line, attributes := cutAttributes(line, s.separator)
	s.fields = s.fields[:0]
	start := 0
	for i := range len(line) + 1 {
		if i == len(line) || line[i] == s.separator || line[i] == '\t' && s.separator == spaces {
			if i > start || s.separator != spaces {
				s.fields = append(s.fields, strings.TrimSpace(line[start:i]))
			}
			start = i + 1
		}
	}
	if attributes != "" {
		s.fields = append(s.fields, attributes)
	}
	return s.fields
}

// cutAttributes cuts off the dictionary with which NetworkX ends a line.
func cutAttributes(line string, separator byte) (rest, attributes string) {
	if strings.HasSuffix(line, "}") {
		if i := strings.IndexByte(line, '{'); i > 0 && line[i-1] == separator && (line[i+1] == '\'' || line[i+1] == '}') {
			return line[:i-1], line[i:]
		}
	}
	return line, ""
}

const commentMarks = "#%"

// IsMarked reports whether a line starts like a comment, as a hashtag does too.
func IsMarked(line string) bool {
	line = strings.TrimLeft(line, " ")
	return line != "" && (line[0] == commentMarks[0] || line[0] == commentMarks[1])
}

// isComment reports whether a line starts with comment marks and then a space.
func isComment(line string) bool {
	return IsMarked(line) && strings.HasPrefix(strings.TrimLeft(strings.TrimLeft(line, " "), commentMarks), " ")
}

// filled returns the number of fields up to the last one that is not empty.
func filled(fields []string) int {
	for i, field := range slices.Backward(fields) {
		if field != "" {
			return i + 1
		}
	}
	return 0
}
