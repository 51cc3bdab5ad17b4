package table

import (
	"bytes"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

// Decode returns a file's text, with one kind of line end and in Unicode's
// composed form, NFC. A byte order mark overrides the encoding, and
// encoding.Nop stands for UTF-8.
func Decode(data []byte, from encoding.Encoding) (string, error) {
	var decoded strings.Builder
	decoded.Grow(len(data))
	_, err := io.Copy(&decoded, transform.NewReader(bytes.NewReader(data), unicode.BOMOverride(from.NewDecoder())))
	text := normalised(decoded.String())
	if utf8.ValidString(text) && !strings.Contains(text, "\x00") {
		return text, err
	}
	bad := strings.IndexFunc(text, func(r rune) bool { return r == utf8.RuneError || r == 0 })
	return "", fmt.Errorf("line %d is not UTF-8 text, or holds a NUL: save the file as UTF-8", 1+strings.Count(text[:bad], "\n"))
}

func normalised(text string) string {
	return norm.NFC.String(strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n"))
}

// AsRead returns text as it comes back from a table.
func AsRead(text string) string { return strings.TrimSpace(normalised(text)) }

// Alike finds two names that are probably one, typed in two ways.
func Alike(names []string) (first, second int, found bool) {
	seen := make(map[string]int, len(names))
	for i, name := range names {
		key := strings.ToLower(strings.TrimSuffix(norm.NFKC.String(Whole(name)), "."))
		if earlier, found := seen[key]; found {
			return earlier, i, true
		}
		seen[key] = i
	}
	return 0, 0, false
}

// Guard puts an apostrophe before text that a spreadsheet would run as a
// formula, or that this package would skip as a comment. Different texts stay
// different.
func Guard(text string) string {
	bare := strings.TrimLeft(text, "' ")
	if bare == "" || !strings.ContainsAny(bare[:1], "=+-@\t\r\n") && !isComment(bare) {
		return text
	}
	if _, err := strconv.Atoi(text); err == nil {
		return text
	}
	return "'" + text
}
