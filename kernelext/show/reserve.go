package show

import (
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"github.com/janpfeifer/gonb/gonbui"
	"github.com/janpfeifer/gonb/gonbui/protocol"

	"github.com/gnnprobe/gnnprobe/kernelext/internal/cell"
	"github.com/gnnprobe/gnnprobe/kernelext/tidy"
)

// Reserve keeps a place in this cell's output for a table that a later cell
// gives to Fill. A notebook can then open with its conclusions.
func Reserve(name string) {
	if !cell.InNotebook() {
		return
	}
	id := gonbui.UniqueId() // GoNB makes a new output only for an id that it has not seen
	cell.Must(os.WriteFile(reservation(name), []byte(id), 0o600))
	note := "This place is kept for the " + name + ", until the cells below have run."
	update(id, "<p>"+escape(note)+"</p>", note)
}

// Fill shows a table, and also puts it in the place of that name if one is reserved.
func Fill(name string, t *tidy.Table) Shown {
	if id, err := os.ReadFile(reservation(name)); cell.InNotebook() && !errors.Is(err, fs.ErrNotExist) {
		cell.Must(err)
		update(string(id), t.HTML(), t.String())
	}
	return Table(t)
}

// reservation is the file with a place's id. Each cell is a process, and the
// folder lasts as long as the kernel.
func reservation(name string) string {
	return filepath.Join(os.Getenv(protocol.GONB_TMP_DIR_ENV), "gnnprobe-place-"+url.PathEscape(name))
}

func update(id, markup, text string) {
	forms := map[protocol.MIMEType]any{protocol.MIMETextHTML: markup, protocol.MIMETextPlain: text}
	gonbui.SendData(&protocol.DisplayData{DisplayID: id, Data: forms})
	gonbui.Sync()
	cell.Must(gonbui.Error())
}
