package main

import (
	"time"

	"github.com/gnnprobe/gnnprobe/internal/jupyter"
)

// goplsDelay is how long after its start GoNB connects to gopls. A request
// before then would hold up the kernel for as long again.
const goplsDelay = 12500 * time.Millisecond

// assist serves a request for completion or for help.
func (r *relay) assist(request jupyter.Message) {
	for time.Since(r.started) < goplsDelay && len(r.waiting) == 0 {
		r.step(jupyter.Message{}, time.After(goplsDelay-time.Since(r.started)))
	}
	r.announce(request, "busy")
	at, _ := request.Content["cursor_pos"].(float64)
	d := newDraft(request.Content.Text("code"), int(at))
	if time.Since(r.started) < goplsDelay {
		d = draft{} // the user has moved on
	}
	var reply jupyter.Fields
	if request.Kind() == "complete_request" {
		reply = r.complete(request, d, at)
	} else {
		reply = r.inspect(request, d)
	}
	r.finish(request, reply)
}

func (r *relay) complete(request jupyter.Message, d draft, at float64) jupyter.Fields {
	reply := jupyter.Fields{"status": "ok", "matches": []any{}, "cursor_start": at, "cursor_end": at, "metadata": jupyter.Fields{}}
	if d.code == "" {
		return reply
	}
	answer, cursor := r.askAbout(request, d)
	if start, found := answer["cursor_start"].(float64); found && answer.Text("status") == "ok" {
		reply["matches"], reply["cursor_start"] = answer["matches"], at-(float64(cursor)-start)
	}
	return reply
}

func (r *relay) inspect(request jupyter.Message, d draft) jupyter.Fields {
	// GoNB's own search for the name never ends if there is none, as in an empty cell.
	if d, found := d.onName(); found {
		for _, attempt := range []draft{d, d.cutAfterName()} {
			answer, _ := r.askAbout(request, attempt)
			if data, _ := answer["data"].(map[string]any); jupyter.Fields(data).Text("text/markdown") != "" {
				return answer
			}
		}
	}
	return jupyter.Fields{"status": "ok", "found": false, "data": jupyter.Fields{}, "metadata": jupyter.Fields{}}
}

// goplsPatience is how long GoNB waits for an answer. On a new machine, gopls
// needs longer than that to read the library for the first time.
const goplsPatience = 8 * time.Second

// askAbout returns GoNB's reply, and the place in its code that the cursor had.
func (r *relay) askAbout(request jupyter.Message, d draft) (reply jupyter.Fields, cursor int) {
	// GoNB adds no imports to code that does not parse, such as "lab.".
	d = d.runnable().below(importsFor(r.library, d.code))
	content := jupyter.Fields{"code": d.code, "cursor_pos": d.cursor, "detail_level": 0}
	for range 10 {
		start := time.Now()
		reply = r.ask(jupyter.Request(jupyter.Shell, request.Kind(), content), discard)
		if time.Since(start) < goplsPatience || r.stopped || len(r.waiting) > 0 {
			break
		}
	}
	return reply, d.cursor
}
