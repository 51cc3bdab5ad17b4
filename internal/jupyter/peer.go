package jupyter

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/go-zeromq/zmq4"
)

// UnattendedEnv names a variable that tells the kernel that no one is typing,
// so that it can spare the work of completion.
const UnattendedEnv = "GNNPROBE_UNATTENDED"

// Connection is the content of a kernel's connection file.
type Connection struct {
	Transport       string `json:"transport"`
	IP              string `json:"ip"`
	Key             string `json:"key"`
	SignatureScheme string `json:"signature_scheme"`
	ShellPort       int    `json:"shell_port"`
	ControlPort     int    `json:"control_port"`
	StdinPort       int    `json:"stdin_port"`
	IOPubPort       int    `json:"iopub_port"`
	HeartbeatPort   int    `json:"hb_port"`
}

// ReadConnection reads a connection file.
func ReadConnection(path string) (c Connection, _ error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return c, err
	}
	err = json.Unmarshal(text, &c)
	return c, err
}

// WriteConnection writes a file for a new connection, whose sockets are files beside it.
func WriteConnection(path string) (Connection, error) {
	c := Connection{
		Transport: "ipc", IP: filepath.Join(filepath.Dir(path), "s"), Key: rand.Text(), SignatureScheme: "hmac-sha256",
		ShellPort: 1, ControlPort: 2, StdinPort: 3, IOPubPort: 4, HeartbeatPort: 5,
	}
	text, err := json.Marshal(c)
	if err != nil {
		return c, err
	}
	return c, os.WriteFile(path, text, 0o600)
}

func (c Connection) address(port int) string {
	if c.Transport == "ipc" {
		return fmt.Sprintf("ipc://%s-%d", c.IP, port)
	}
	return fmt.Sprintf("tcp://%s:%d", c.IP, port)
}

func (c Connection) ports() map[Channel]int {
	return map[Channel]int{Shell: c.ShellPort, Control: c.ControlPort, Stdin: c.StdinPort, IOPub: c.IOPubPort}
}

// Peer is one end of a connection. It lasts as long as the context that opened it.
type Peer struct {
	// Incoming has the messages of all the channels, each channel's in order.
	Incoming chan Message
	key      string
	sockets  map[Channel]zmq4.Socket
}

func (c Connection) peer() *Peer {
	return &Peer{Incoming: make(chan Message), key: c.Key, sockets: map[Channel]zmq4.Socket{}}
}

// Listen opens the kernel's end, and answers heartbeats.
func (c Connection) Listen(ctx context.Context) (*Peer, error) {
	p := c.peer()
	for channel, port := range c.ports() {
		if channel == IOPub {
			p.sockets[channel] = zmq4.NewPub(ctx)
		} else {
			p.sockets[channel] = zmq4.NewRouter(ctx)
			go p.receive(ctx, channel, p.sockets[channel])
		}
		if err := p.sockets[channel].Listen(c.address(port)); err != nil {
			return nil, err
		}
	}
	heart := zmq4.NewRep(ctx)
	go func() {
		for ctx.Err() == nil {
			if ping, err := heart.Recv(); err == nil {
				_ = heart.Send(ping) // it fails only for a client that has left
			}
		}
	}()
	return p, heart.Listen(c.address(c.HeartbeatPort))
}

// Dial opens a client's end. It returns once the kernel has started and its
// output arrives, since a subscriber misses what is sent before then.
func (c Connection) Dial(ctx context.Context) (*Peer, error) {
	const retry = 20 * time.Millisecond
	p := c.peer()
	options := []zmq4.Option{
		zmq4.WithID(zmq4.SocketIdentity(rand.Text())), // one for all channels, so that a prompt finds its client
		zmq4.WithDialerRetry(retry), zmq4.WithDialerMaxRetries(-1),
	}
	for channel, port := range c.ports() {
		open := zmq4.NewDealer
		if channel == IOPub {
			open = zmq4.NewSub
		}
		p.sockets[channel] = open(ctx, options...)
		if err := p.sockets[channel].Dial(c.address(port)); err != nil {
			return nil, err
		}
		go p.receive(ctx, channel, p.sockets[channel])
	}
	if err := p.sockets[IOPub].SetOption(zmq4.OptionSubscribe, ""); err != nil {
		return nil, err
	}
	for {
		select {
		case m := <-p.Incoming:
			if m.Channel == IOPub {
				return p, nil
			}
		case <-time.After(retry):
			p.Send(Request(Shell, "kernel_info_request", Fields{}))
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (p *Peer) receive(ctx context.Context, channel Channel, socket zmq4.Socket) {
	for ctx.Err() == nil {
		raw, err := socket.Recv()
		if err != nil {
			return // the other end has gone
		}
		m, err := decode(raw.Frames, p.key)
		if err != nil {
			log.Print(err)
			continue
		}
		m.Channel = channel
		select {
		case p.Incoming <- m:
		case <-ctx.Done():
		}
	}
}

// Send sends a message. The protocol has no way to report a failure, so that is logged.
func (p *Peer) Send(m Message) {
	frames, err := m.encode(p.key)
	if err == nil {
		err = p.sockets[m.Channel].SendMulti(zmq4.NewMsgFrom(frames...))
	}
	if err != nil {
		log.Printf("jupyter: sending %s: %v", m.Kind(), err)
	}
}
