// Package cell writes to the output of a GoNB cell.
package cell

import (
	"fmt"
	"html"
	"os"
	"time"

	"github.com/janpfeifer/gonb/gonbui"
	"github.com/janpfeifer/gonb/gonbui/protocol"
)

// InNotebook reports whether this program is a cell.
func InNotebook() bool { return gonbui.IsNotebook }

// HTML shows markup, with text for viewers that cannot. Outside a notebook it
// prints the text.
func HTML(markup, text string) { display(protocol.MIMETextHTML, markup, text) }

// PNG shows a picture. Unlike SVG, it shows in a notebook that is not yet trusted.
func PNG(picture []byte, text string) { display(protocol.MIMEImagePNG, picture, text) }

func display(kind protocol.MIMEType, content any, text string) {
	if !InNotebook() {
		fmt.Println(text)
		return
	}
	gonbui.SendData(&protocol.DisplayData{Data: map[protocol.MIMEType]any{kind: content, protocol.MIMETextPlain: text}})
	gonbui.Sync() // or a cell that ends at once can lose its output
	Must(gonbui.Error())
}

// Must fails the cell on an error. One that was returned could pass unseen.
func Must(err error) {
	if err != nil {
		panic(err)
	}
}

// Warn shows a problem that need not stop the work.
func Warn(err error) { fmt.Fprintln(os.Stderr, "Warning:", err) }

// Progress returns a progress bar. It appears only for work that takes a
// moment, and finish removes it, so a cell's output is the same whether or not
// its steps were stored.
func Progress(label string) (report func(done, total int), finish func()) {
	const interval = 300 * time.Millisecond
	id, start := "", time.Now()
	last := start
	report = func(done, total int) {
		if !InNotebook() || time.Since(last) < interval {
			return
		}
		if last = time.Now(); id == "" {
			id = gonbui.UniqueId()
		}
		gonbui.UpdateHTML(id, Bar(label, done, total, time.Since(start)))
	}
	return report, func() {
		if id != "" {
			gonbui.UpdateHTML(id, "<span></span>")
			gonbui.Sync()
		}
	}
}

// Bar returns the markup of a progress bar.
func Bar(label string, done, total int, elapsed time.Duration) string {
	return fmt.Sprintf(`<div>%s: %d%%, %v<div style="width:24em;height:6px;background:#ddd">`+
		`<div style="width:%[2]d%%;height:6px;background:#0072b2"></div></div></div>`,
		html.EscapeString(label), 100*done/max(total, 1), elapsed.Round(time.Second))
}
