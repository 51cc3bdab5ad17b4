package datasets

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2"
)

// pinned is a published file, by its length and SHA-256.
type pinned struct {
	size int
	sum  string
}

func (p pinned) check(data []byte) error {
	if len(data) != p.size {
		return fmt.Errorf("it has %d bytes, not %d", len(data), p.size)
	}
	if sum := fmt.Sprintf("%x", sha256.Sum256(data)); sum != p.sum {
		return fmt.Errorf("its SHA-256 is %s, not %s", sum, p.sum)
	}
	return nil
}

func (p pinned) read(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("datasets: %w", err)
	}
	if err := p.check(data); err != nil {
		return nil, fmt.Errorf("datasets: %s is cut or corrupt: %w; delete it, and it will be downloaded again", path, err)
	}
	return data, nil
}

// fetch returns the file at path, after downloading it from url if it is missing.
func (l Loader) fetch(ctx context.Context, path, url string, want pinned) ([]byte, error) {
	data, err := want.read(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return data, err
	}
	if data, err = l.download(ctx, url, want); err != nil {
		return nil, fmt.Errorf("datasets: %s is missing, and downloading it failed: %w; copy it there from %s, or set %s to a folder that has it",
			path, err, url, Env)
	}
	if err = os.MkdirAll(filepath.Dir(path), 0o755); err == nil {
		err = renameio.WriteFile(path, data, 0o644)
	}
	if err != nil {
		return nil, fmt.Errorf("datasets: saving %s: %w; set %s to a folder that can be written to", path, err, Env)
	}
	return data, nil
}

func (l Loader) download(ctx context.Context, url string, want pinned) ([]byte, error) {
	timeout := cmp.Or(l.Timeout, 30*time.Second)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stalled := time.AfterFunc(timeout, func() { cancel(fmt.Errorf("the server sent nothing for %v", timeout)) })
	defer stalled.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the server answered %s", response.Status)
	}
	var data bytes.Buffer
	for err == nil && data.Len() <= want.size {
		_, err = io.CopyN(&data, response.Body, 16<<10)
		stalled.Reset(timeout)
		if l.Progress != nil {
			l.Progress(filepath.Base(url), min(data.Len(), want.size), want.size)
		}
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	return data.Bytes(), want.check(data.Bytes())
}
