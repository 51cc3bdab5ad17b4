// Package jupyter speaks Jupyter's messaging protocol, as a kernel or as its client:
// https://jupyter-client.readthedocs.io/en/stable/messaging.html
package jupyter

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"slices"
	"time"
)

// Channel is one of a kernel's sockets.
type Channel string

// The channels that carry messages.
const (
	Shell   Channel = "shell"   // requests, and their replies
	Control Channel = "control" // requests that do not wait their turn
	Stdin   Channel = "stdin"   // a cell's prompts, and the answers
	IOPub   Channel = "iopub"   // output and status, for all clients
)

// Fields is a JSON object.
type Fields map[string]any

// Text returns a field, or "" if it is not a string.
func (f Fields) Text(name string) string {
	text, _ := f[name].(string)
	return text
}

// Message is one message on a channel.
type Message struct {
	Channel Channel
	// Route names the client that a request came from, and that its reply goes to.
	Route [][]byte
	// Parent is the header of the request that caused this message.
	Header, Parent, Metadata, Content Fields
	Buffers                           [][]byte
}

// Request returns a new message of a kind such as "execute_request".
func Request(channel Channel, kind string, content Fields) Message {
	header := Fields{
		"msg_id": rand.Text(), "msg_type": kind, "session": "gnnprobe", "username": "",
		"date": time.Now().UTC().Format(time.RFC3339), "version": "5.4",
	}
	return Message{Channel: channel, Header: header, Parent: Fields{}, Metadata: Fields{}, Content: content}
}

// Execute returns a request to run a cell.
func Execute(code string) Message {
	return Request(Shell, "execute_request", Fields{"code": code, "silent": false, "store_history": true})
}

// Respond returns a new message that m caused.
func (m Message) Respond(channel Channel, kind string, content Fields) Message {
	response := Request(channel, kind, content)
	response.Route, response.Parent, response.Header["session"] = m.Route, m.Header, m.Header["session"]
	return response
}

// Kind returns the message's type.
func (m Message) Kind() string { return m.Header.Text("msg_type") }

// Answers reports whether the request caused m.
func (m Message) Answers(request Message) bool {
	return request.Header != nil && m.Parent.Text("msg_id") == request.Header.Text("msg_id")
}

// Idle reports whether m says that all its request's output has been sent.
func (m Message) Idle() bool {
	return m.Kind() == "status" && m.Content.Text("execution_state") == "idle"
}

// delimiter is the frame between the route and the signature.
const delimiter = "<IDS|MSG>"

func (m *Message) signedParts() []*Fields {
	return []*Fields{&m.Header, &m.Parent, &m.Metadata, &m.Content}
}

// sign returns nothing for an empty key, which turns signing off.
func sign(key string, parts [][]byte) []byte {
	if key == "" {
		return nil
	}
	mac := hmac.New(sha256.New, []byte(key))
	for _, part := range parts {
		mac.Write(part)
	}
	return hex.AppendEncode(nil, mac.Sum(nil))
}

func (m Message) encode(key string) (frames [][]byte, _ error) {
	var parts [][]byte
	for _, fields := range m.signedParts() {
		part, err := json.Marshal(fields)
		if err != nil {
			return nil, err
		}
		parts = append(parts, part)
	}
	return slices.Concat(m.Route, [][]byte{[]byte(delimiter), sign(key, parts)}, parts, m.Buffers), nil
}

// decode refuses a message without the key's signature, since a request runs code.
func decode(frames [][]byte, key string) (m Message, _ error) {
	signed := m.signedParts()
	at := slices.IndexFunc(frames, func(frame []byte) bool { return string(frame) == delimiter })
	if at < 0 || len(frames) < at+2+len(signed) {
		return m, errors.New("jupyter: a message is incomplete")
	}
	signature, parts := frames[at+1], frames[at+2:]
	if !hmac.Equal(signature, sign(key, parts[:len(signed)])) {
		return m, errors.New("jupyter: a message has the wrong signature")
	}
	for i, fields := range signed {
		if err := json.Unmarshal(parts[i], fields); err != nil {
			return m, err
		}
	}
	m.Route, m.Buffers = frames[:at], parts[len(signed):]
	return m, nil
}
