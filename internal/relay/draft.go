package main

import (
	"go/scanner"
	"go/token"
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// draft is a cell that is being typed. Its code is ASCII, since Jupyter, GoNB
// and gopls each count other characters in their own way.
type draft struct {
	code   string
	cursor int
}

func newDraft(code string, cursor int) draft {
	code = strings.Map(func(c rune) rune {
		if c > unicode.MaxASCII {
			return 'x'
		}
		return c
	}, code)
	return draft{code, max(0, min(cursor, len(code)))}
}

// word is a token of Go, and where it lies in the code.
type word struct {
	kind       token.Token
	start, end int
}

// words yields those that start no later than the cursor.
func (d draft) words() iter.Seq[word] {
	return func(yield func(word) bool) {
		var s scanner.Scanner
		file := token.NewFileSet().AddFile("", 1, len(d.code))
		s.Init(file, []byte(d.code), nil, 0)
		for {
			at, kind, text := s.Scan()
			start := file.Offset(at)
			if kind == token.EOF || start > d.cursor || !yield(word{kind, start, start + len(text)}) {
				return
			}
		}
	}
}

// bracket is one that is open, and the word before it.
type bracket struct {
	closer string
	after  word
}

func (d draft) openBrackets() (open []bracket) {
	closers := map[token.Token]string{token.LPAREN: ")", token.LBRACK: "]", token.LBRACE: "}"}
	var previous word
	for w := range d.words() {
		switch {
		case w.start == d.cursor:
		case closers[w.kind] != "":
			open = append(open, bracket{closers[w.kind], previous})
		case len(open) > 0 && w.kind.String() == open[len(open)-1].closer:
			open = open[:len(open)-1]
		}
		previous = w
	}
	return open
}

// onName moves the cursor to the last letter of the name that it touches, or
// follows after a dot; or else to that of the call or literal around it.
func (d draft) onName() (_ draft, found bool) {
	for w := range d.words() {
		if w.kind == token.IDENT && (d.cursor <= w.end || d.code[w.end:d.cursor] == "." && !startsName(d.code[d.cursor:])) {
			return draft{d.code, w.end - 1}, true
		}
	}
	for _, b := range slices.Backward(d.openBrackets()) {
		if b.after.kind == token.IDENT {
			return draft{d.code, b.after.end - 1}, true
		}
	}
	return d, false
}

var startsName = regexp.MustCompile(`^[A-Za-z_]`).MatchString

// cutAfterName drops what follows onName's name, and closes the brackets that
// are open there. What is left is likely to parse.
func (d draft) cutAfterName() draft {
	d.code = d.code[:d.cursor+1]
	for _, b := range slices.Backward(d.openBrackets()) {
		d.code += b.closer
	}
	return d
}

var hasSpecialLine = regexp.MustCompile(`(?m)^[%!]`).MatchString

// runnable puts %% above a cell that starts with a statement, as a newcomer's often does.
func (d draft) runnable() draft {
	for first := range d.words() {
		if first.kind == token.IDENT && !hasSpecialLine(d.code) {
			return d.below("%%\n")
		}
		break
	}
	return d
}

func (d draft) below(lines string) draft { return draft{lines + d.code, len(lines) + d.cursor} }
