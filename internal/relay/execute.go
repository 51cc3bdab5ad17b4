package main

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gnnprobe/gnnprobe/internal/jupyter"
)

// execute runs a cell. If it fails or is stopped, the cells that wait behind it
// do not run: they would show results of the declarations from before its edit.
func (r *relay) execute(request jupyter.Message) {
	r.announce(request, "busy")
	code, output := request.Content.Text("code"), cellOutput{client: r.client, request: request}
	reply := r.ask(request, output.add)
	failed := r.stopped || reply.Text("status") != "ok"
	if !failed {
		output.release()
	} else {
		lines := []string{"Stopped. The steps that had finished are kept."}
		if !r.stopped {
			lines = failure{code: code, reply: reply, lastWords: output.held, library: r.library}.explain()
			fmt.Fprint(os.Stderr, output.held) // Jupyter's log gets the stack, for whoever looks for a bug
		}
		problem := jupyter.Fields{"ename": "Error", "evalue": strings.Join(lines, "\n"), "traceback": lines}
		r.client.Send(request.Respond(jupyter.IOPub, "error", problem))
		maps.Copy(reply, problem)
		reply["status"] = "error"
	}
	if strings.Contains(code, "%reset") {
		r.importLibrary()
	}

	var skipped []jupyter.Message
	if failed && (r.stopped || request.Content["stop_on_error"] != false) {
		skipped = r.takeWaitingCells()
	}
	r.finish(request, reply)
	for _, cell := range skipped {
		r.announce(cell, "busy")
		r.finish(cell, jupyter.Fields{"status": "aborted"})
	}
}

// takeWaitingCells comes before the failed cell's reply, so that it takes only
// cells that were sent without knowing of the failure.
func (r *relay) takeWaitingCells() (cells []jupyter.Message) {
	// A syntax error is found before the rest of a Run All has arrived.
	for before := -1; before < len(r.waiting); {
		before = len(r.waiting)
		r.pause(200 * time.Millisecond)
	}
	for _, m := range r.waiting {
		if isCell(m) {
			cells = append(cells, m)
		}
	}
	r.waiting = slices.DeleteFunc(r.waiting, isCell)
	return cells
}

// cellOutput passes a cell's output on, but holds back what looks like the end
// of a failed program, until it is known whether the cell has failed.
type cellOutput struct {
	client  *jupyter.Peer
	request jupyter.Message
	held    string // of standard error
}

// lastWords matches the start of a crash as Go prints it, or GoNB's line on how a program ended.
var lastWords = regexp.MustCompile(
	`(?m)^(panic: |fatal error: |runtime: goroutine stack exceeds|(\^C\n)?(exit status \d+|signal: [a-z ]+)$)`)

func (o *cellOutput) add(m jupyter.Message) {
	switch {
	case m.Kind() == "error": // the reply has it too
	case m.Kind() != "stream" || m.Content.Text("name") != "stderr":
		o.client.Send(m)
	case o.held != "":
		o.held += m.Content.Text("text")
	default:
		text := m.Content.Text("text")
		if at := lastWords.FindStringIndex(text); at != nil {
			text, o.held = text[:at[0]], text[at[0]:]
		}
		o.write(text)
	}
}

func (o *cellOutput) release() { o.write(o.held) }

func (o *cellOutput) write(text string) {
	if text != "" {
		o.client.Send(o.request.Respond(jupyter.IOPub, "stream", jupyter.Fields{"name": "stderr", "text": text}))
	}
}
