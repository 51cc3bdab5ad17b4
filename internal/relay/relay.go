package main

import (
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/gnnprobe/gnnprobe/internal/jupyter"
)

// relay sits between Jupyter and GoNB. One goroutine does all its work.
type relay struct {
	client, gonb *jupyter.Peer
	library      fs.FS // the module that cells import
	started      time.Time
	// waiting has the requests that carry code. GoNB gets them one at a time,
	// since what it has been given cannot be taken back.
	waiting []jupyter.Message
	// stopped says that the user has pressed Stop, and the cells that it was meant for have not all ended.
	stopped bool
}

func (r *relay) run() {
	r.importLibrary()
	for {
		r.stopped = r.stopped && slices.ContainsFunc(r.waiting, isCell)
		if len(r.waiting) == 0 {
			r.step(jupyter.Message{}, nil)
			continue
		}
		request := r.waiting[0]
		r.waiting = r.waiting[1:]
		if isCell(request) {
			r.execute(request)
		} else {
			r.assist(request)
		}
	}
}

func isCell(request jupyter.Message) bool { return request.Kind() == "execute_request" }

// step deals with one message from either side, or with none if the timer fires
// first. It returns a message that answers the request, and passes on any other.
func (r *relay) step(request jupyter.Message, timer <-chan time.Time) (answer jupyter.Message, found bool) {
	select {
	case <-timer:
	case m := <-r.client.Incoming:
		switch m.Kind() {
		case "execute_request", "complete_request", "inspect_request":
			r.waiting = append(r.waiting, m)
		case "history_request":
			// GoNB never answers, and JupyterLab would show the kernel's status as unknown.
			r.announce(m, "busy")
			r.finish(m, jupyter.Fields{"status": "ok", "history": []any{}})
		default:
			r.stopped = r.stopped || m.Kind() == "interrupt_request"
			r.gonb.Send(m)
		}
	case m := <-r.gonb.Incoming:
		if m.Answers(request) {
			return m, true
		}
		r.forward(m)
	}
	return answer, false
}

// pause passes messages on for a while.
func (r *relay) pause(d time.Duration) {
	for end := time.Now().Add(d); time.Now().Before(end); {
		r.step(jupyter.Message{}, time.After(time.Until(end)))
	}
}

func (r *relay) forward(m jupyter.Message) {
	if m.Channel != jupyter.IOPub && len(m.Route) == 0 {
		return // a reply to the relay's own request
	}
	if language, found := m.Content["language_info"].(map[string]any); found && m.Kind() == "kernel_info_reply" {
		// GoNB names no lexer, and an exported page would colour Go as Python.
		language["pygments_lexer"], language["codemirror_mode"] = "go", "go"
	}
	r.client.Send(m)
}

// ask has GoNB serve a request, gives output what it publishes meanwhile, and
// returns the content of its reply. It publishes no status.
func (r *relay) ask(request jupyter.Message, output func(jupyter.Message)) (reply jupyter.Fields) {
	// GoNB forgets a Stop that comes while it compiles, so it is told until the cell has ended.
	reminder := time.NewTicker(100 * time.Millisecond)
	defer reminder.Stop()
	r.gonb.Send(request)
	for idle, reminded := false, time.Now(); reply == nil || !idle; {
		switch m, found := r.step(request, reminder.C); {
		case !found:
		case m.Channel == jupyter.Shell:
			reply = m.Content
		case m.Kind() == "status":
			idle = m.Idle()
		default:
			output(m)
		}
		if r.stopped && time.Since(reminded) > 50*time.Millisecond {
			r.gonb.Send(jupyter.Request(jupyter.Control, "interrupt_request", jupyter.Fields{}))
			reminded = time.Now()
		}
	}
	return reply
}

func discard(jupyter.Message) {}

// announce tells the clients that the kernel is "busy" with a request, or "idle" after it.
func (r *relay) announce(request jupyter.Message, state string) {
	r.client.Send(request.Respond(jupyter.IOPub, "status", jupyter.Fields{"execution_state": state}))
}

// finish sends the reply to a request.
func (r *relay) finish(request jupyter.Message, reply jupyter.Fields) {
	kind := strings.TrimSuffix(request.Kind(), "request") + "reply"
	r.client.Send(request.Respond(jupyter.Shell, kind, reply))
	r.announce(request, "idle")
}
