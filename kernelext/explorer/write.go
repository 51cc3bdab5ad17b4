package explorer

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// contents is the page's data, as its script reads it.
type contents struct {
	Noun string   `json:"noun"`
	IDs  []string `json:"ids"`
	// A block is the gzipped JSON of BlockSize entries. The script unpacks only the one
	// that it shows, so a large page opens at once, and in little memory.
	BlockSize int      `json:"blockSize"`
	Blocks    [][]byte `json:"blocks"`
}

// WriteHTML writes the page.
func (p Page) WriteHTML(ctx context.Context, w io.Writer) error {
	const blockSize = 64
	if err := p.check(); err != nil {
		return err
	}
	c := contents{Noun: cmp.Or(p.Noun, "entry"), IDs: p.IDs, BlockSize: blockSize}
	c.Blocks = make([][]byte, (len(p.IDs)+blockSize-1)/blockSize)
	err := device.Job{}.Each(ctx, len(c.Blocks), func(b int) (err error) {
		c.Blocks[b], err = p.pack(b*blockSize, min((b+1)*blockSize, len(p.IDs)))
		return err
	})
	if err != nil {
		return err
	}
	page, err := template.New("").Parse(pageTemplate)
	if err != nil {
		return err
	}
	return page.Execute(w, map[string]any{"Page": p, "Contents": c, "Script": template.JS(pictureScript + entryScript)})
}

// Frame returns the page as an element of another, such as a notebook. The two then share no
// styles, ids or variables, so that any number of frames can stand side by side.
func (p Page) Frame(ctx context.Context) (string, error) {
	var page strings.Builder
	if err := p.WriteHTML(ctx, &page); err != nil {
		return "", err
	}
	return fmt.Sprintf(`<iframe title="%s" sandbox="allow-scripts" style="width:100%%;height:760px;border:1px solid #ccc" srcdoc="%s"></iframe>`,
		html.EscapeString(p.Title), html.EscapeString(page.String())), nil
}

func (p Page) check() error {
	if len(p.IDs) == 0 || p.Entry == nil {
		return errors.New("explorer: the page has no entries")
	}
	sorted := slices.Sorted(slices.Values(p.IDs))
	for i, id := range sorted[1:] {
		if id == sorted[i] {
			return fmt.Errorf("explorer: two entries have the id %q", id)
		}
	}
	return nil
}

// pack returns the block of the entries from first up to end.
func (p Page) pack(first, end int) (_ []byte, err error) {
	entries := make([][]Part, end-first)
	for i := range entries {
		if entries[i], err = p.Entry(first + i); err != nil {
			return nil, err
		}
	}
	var block bytes.Buffer
	zipper := gzip.NewWriter(&block)
	err = cmp.Or(json.NewEncoder(zipper).Encode(entries), zipper.Close())
	return block.Bytes(), err
}
