package figure

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

// key lists the names that a figure has no room or no letters for. It writes #1
// for the first, #2 for the second, and so on.
type key struct{ names []string }

func (k *key) number(name string) string {
	if !slices.Contains(k.names, name) {
		k.names = append(k.names, name)
	}
	return "#" + strconv.Itoa(1+slices.Index(k.names, name))
}

// brief returns a name whole if it can, and else its start and its number.
func (k *key) brief(name string, mostLetters int) string {
	switch letters := []rune(name); {
	case !writable(name):
		return k.number(name)
	case len(letters) > mostLetters:
		return string(letters[:mostLetters-4]) + "… " + k.number(name)
	}
	return name
}

// sentence returns text with a number in place of each word that cannot be written.
func (k *key) sentence(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || r == '\n' })
	for _, word := range words {
		if word = strings.TrimRight(word, ",:"); !writable(word) {
			text = strings.Replace(text, word, k.number(word), 1)
		}
	}
	return text
}

// String lists each number with its name.
func (k *key) String() string {
	var entries []string
	for _, name := range k.names {
		entries = append(entries, k.number(name)+"\u00a0"+name) // no line may break after the number
	}
	return strings.Join(entries, "; ")
}

func writable(text string) bool { return !strings.ContainsFunc(text, lacksGlyph) }

// lacksGlyph is also true of Hebrew, which the font has but gonum would write backwards.
func lacksGlyph(r rune) bool {
	glyph, err := font.DefaultCache.Lookup(sans(10), 10).Face.GlyphIndex(nil, r)
	return err != nil || glyph == 0 || unicode.In(r, unicode.Hebrew, unicode.Cc)
}

// escaped writes the letters that the font lacks as Go and Python do, like \u674e.
func escaped(text string) string {
	var b strings.Builder
	for _, r := range text {
		if lacksGlyph(r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// wrapped breaks text into lines that fit a width, at spaces where it can.
func wrapped(text string, style text.Style, width vg.Length) string {
	var lines []string
	for paragraph := range strings.SplitSeq(text, "\n") {
		line := ""
		for _, r := range paragraph {
			if line != "" && r != ' ' && style.Width(line+string(r)) > width {
				full, rest, _ := strings.CutLast(line, " ")
				lines, line = append(lines, full), rest
			}
			line += string(r)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}
