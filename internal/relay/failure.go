package main

import (
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gnnprobe/gnnprobe/internal/jupyter"
)

// failure is what is known of a cell that has failed.
type failure struct {
	code      string
	reply     jupyter.Fields // from GoNB, with -raw_error
	lastWords string         // the end of the cell's standard error
	library   fs.FS
}

// explain returns a line for each mistake.
func (f failure) explain() []string {
	if f.lastWords != "" {
		return []string{f.crash()}
	}
	mistakes := f.compilerMistakes()
	// Earlier cells are compiled again with this one. They were right, so they
	// are named only if this cell, which has broken them, has no mistake itself.
	cell := fmt.Sprint(f.reply["execution_count"])
	inEarlierCell := func(m mistake) bool { return m.cell != "" && m.cell != cell }
	if own := slices.DeleteFunc(slices.Clone(mistakes), inEarlierCell); len(own) > 0 {
		mistakes = own
	}
	var lines []string
	for _, m := range mistakes {
		line := m.message + f.advice(m)
		if inEarlierCell(m) {
			line = fmt.Sprintf("Cell [%s], line %s: %s", m.cell, m.line, line)
		} else if m.line != "" {
			line = fmt.Sprintf("Line %s: %s", m.line, line)
		}
		lines = append(lines, line)
	}
	if lines == nil {
		return []string{oneLine(f.reply.Text("evalue"))}
	}
	return slices.Compact(lines)
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

var crashMessage = regexp.MustCompile(`(?s)(?:panic|fatal error): (.*?)(?: \[recovered.*?)?\n(?:\n|\[signal )`)

// crash returns why a running cell ended, without its stack.
func (f failure) crash() string {
	if found := crashMessage.FindStringSubmatch(f.lastWords); found != nil {
		return f.withPlace(oneLine(strings.ReplaceAll(found[1], "\n\t", "; ")))
	}
	if strings.Contains(f.lastWords, "signal: killed") {
		return "The system killed the cell, perhaps for lack of memory."
	}
	return "The cell ended with " + oneLine(f.reply.Text("evalue")) + "."
}

// userFrame matches a call in the file that GoNB makes of all the cells.
var userFrame = regexp.MustCompile(`(/\S*/gonb_\w+/main(?:_test)?\.go):(\d+)`)

// withPlace adds the user's innermost call: its line in this cell, or else its code.
func (f failure) withPlace(message string) string {
	frame := userFrame.FindStringSubmatch(f.lastWords)
	if frame == nil {
		return message
	}
	program, _ := os.ReadFile(frame[1]) // without it, the place is only left out
	number, _ := strconv.Atoi(frame[2])
	lines := strings.Split(string(program), "\n")
	if number < 1 || number >= len(lines) {
		return message
	}
	call := strings.TrimSpace(lines[number-1])
	if before, after, found := strings.Cut(f.code, call); found && !strings.Contains(after, call) {
		return fmt.Sprintf("Line %d: %s", 1+strings.Count(before, "\n"), message)
	}
	return fmt.Sprintf("%s (at: %s)", message, call)
}

// mistake is one message of the parser or the compiler.
type mistake struct {
	cell, line string // empty where GoNB does not know them
	message    string
	code       string // the rest of the line, from where the message points
}

var (
	located = regexp.MustCompile(`^\S*\.go:\d+:\d+: (.*)`)
	inCell  = regexp.MustCompile(`^Cell\[(\d+)\]: Line (\d+)\n`)
	pointer = regexp.MustCompile(`(?m)^(.*)\n( *)\^$`)
)

// compilerMistakes reads the reply's "evalue", which is the compiler's output,
// and its "traceback", which has the cell and the code for each line of that.
func (f failure) compilerMistakes() (mistakes []mistake) {
	contexts, _ := f.reply["traceback"].([]any)
	for i, line := range strings.Split(f.reply.Text("evalue"), "\n") {
		found := located.FindStringSubmatch(line)
		if found == nil {
			if last := len(mistakes) - 1; last >= 0 && strings.HasPrefix(line, "\t") {
				mistakes[last].message += " " + oneLine(line) // such as "have (int)" and "want (string)"
			}
			continue
		}
		m, context := mistake{message: found[1]}, ""
		if !strings.Contains(line, "main.go:") && !strings.Contains(line, "main_test.go:") {
			m.message = line // in the library's own source, which the user may be editing
		}
		if i < len(contexts) {
			context, _ = contexts[i].(string)
		}
		if at := inCell.FindStringSubmatch(context); at != nil {
			m.cell, m.line = at[1], at[2]
		}
		if at := pointer.FindStringSubmatch(context); at != nil {
			m.code = at[1][min(len(at[1]), len(at[2])):]
		}
		mistakes = append(mistakes, m)
	}
	return mistakes
}

var (
	unknownName    = regexp.MustCompile(`^undefined: (\w+)\.(\w+)$`)
	unknownMethod  = regexp.MustCompile(`\(type \*?"?(?:[\w./]+/)?(\w+)"?\.\w+ has no field or method (\w+)\)$`)
	unknownField   = regexp.MustCompile(`^unknown field (\w+) in struct literal of type "?(?:[\w./]+/)?(\w+)"?\.\w+$`)
	unknownPackage = regexp.MustCompile(`^(\w+)\.(\w+)`)
)

// advice returns what to add to a message that would puzzle a newcomer.
func (f failure) advice(m mistake) string {
	var suggestion string
	if at := unknownName.FindStringSubmatch(m.message); at != nil {
		suggestion = nearest(at[2], exports(f.library, at[1]).topLevel)
	} else if at := unknownMethod.FindStringSubmatch(m.message); at != nil {
		suggestion = nearest(at[2], exports(f.library, at[1]).members)
	} else if at := unknownField.FindStringSubmatch(m.message); at != nil {
		suggestion = nearest(at[1], exports(f.library, at[2]).members)
	} else if at := unknownPackage.FindStringSubmatch(m.code); at != nil && m.message == "undefined: "+at[1] {
		return fmt.Sprintf("; no variable has that name, and no package of that name has %s", at[2])
	}
	switch {
	case suggestion != "":
		return "; did you mean " + suggestion + "?"
	case strings.HasPrefix(m.message, "expected declaration"):
		return "; statements go below a line that has only %%"
	case strings.HasPrefix(m.message, "no required module provides"):
		return "; in a cell, put !*GOPROXY= before that command"
	}
	return ""
}
