package lab

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/janpfeifer/gonb/gonbui/protocol"

	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// Use says what a result that was asked for came from.
type Use struct {
	Data, Checksum, Backend string
	Seed                    uint64
	// Seeded is false for the data alone.
	Seeded bool
}

// journal lists the uses. Each cell is a process, so in a notebook it is also
// appended to a file that lasts as long as the kernel.
type journal struct {
	sync.Mutex
	uses []Use
}

func journalPath() (path string, inNotebook bool) {
	dir := os.Getenv(protocol.GONB_TMP_DIR_ENV)
	return filepath.Join(dir, "gnnprobe-uses.jsonl"), dir != ""
}

// use loads a step on a caller's behalf, and notes where it came from.
func use[T any](ctx context.Context, data Data, s *step[T]) (value T, err error) {
	if value, err = s.load(ctx); err != nil {
		return value, err
	}
	d, err := data.about.load(context.WithoutCancel(ctx)) // an interrupted step may have a result
	if err != nil {
		return value, err
	}
	return value, s.lab.used.add(Use{d.Name, d.Checksum, device.Describe(s.lab.config.Backend), s.seed, any(s) != any(data.graph)})
}

func (j *journal) add(u Use) error {
	j.Lock()
	defer j.Unlock()
	if slices.Contains(j.uses, u) {
		return nil
	}
	j.uses = append(j.uses, u)
	path, inNotebook := journalPath()
	if !inNotebook {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(u), file.Close())
}

// Used returns what the results asked for came from: in a notebook since the
// kernel started, and elsewhere in this process. It may repeat itself.
func (l *Lab) Used() ([]Use, error) {
	l.used.Lock()
	defer l.used.Unlock()
	uses := slices.Clone(l.used.uses)
	path, inNotebook := journalPath()
	if !inNotebook {
		return uses, nil
	}
	file, err := os.OpenFile(path, os.O_RDONLY|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	for lines := json.NewDecoder(file); lines.More(); {
		var u Use
		if err := lines.Decode(&u); err != nil {
			return nil, err
		}
		uses = append(uses, u)
	}
	return uses, nil
}
