package store_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/kernelext/store"
)

func filled(t *testing.T) (s *store.Store, file string) {
	s = &store.Store{Dir: t.TempDir()}
	fx.Must(0, s.Write(store.Key{1}, store.Entry{Label: "one"}, []byte("data\nmore")))
	return s, fx.Must(filepath.Glob(filepath.Join(s.Dir, "*")))[0]
}

func TestAnyDamageIsAMiss(t *testing.T) {
	s, file := filled(t)
	if entry, data, found := s.Read(store.Key{1}); !found || entry.Label != "one" || string(data) != "data\nmore" {
		t.Fatalf("got %v, %q, %v", entry, data, found)
	}
	whole := fx.Must(os.ReadFile(file))
	for i := range whole {
		for _, damaged := range [][]byte{whole[:i], append(append(whole[:i:i], whole[i]^1), whole[i+1:]...)} {
			fx.Must(0, os.WriteFile(file, damaged, 0o600))
			if _, _, found := s.Read(store.Key{1}); found {
				t.Fatalf("damage at byte %d went unseen", i)
			}
		}
	}
}

func TestClearRemovesOnlyTheStoresOwnFiles(t *testing.T) {
	s, _ := filled(t)
	fx.Must(0, os.WriteFile(filepath.Join(s.Dir, "thesis.result"), nil, 0o600))
	if entries := fx.Must(s.List()); len(entries) != 1 || entries[0].Label != "one" || entries[0].Bytes == 0 {
		t.Errorf("listed %v", entries)
	}
	fx.Must(0, s.Clear())
	if left := fx.Must(os.ReadDir(s.Dir)); len(left) != 1 || left[0].Name() != "thesis.result" {
		t.Errorf("left %v", left)
	}
}

func TestAKilledProcessLosesNothingAndHoldsNoLock(t *testing.T) {
	const childDir = "STORE_TEST_CHILD"
	if dir := os.Getenv(childDir); dir != "" {
		s := &store.Store{Dir: dir}
		defer fx.Must(s.Lock(t.Context(), store.Key{2}))()
		fmt.Println("locked")
		for range 1000 {
			fx.Must(0, s.Write(store.Key{1}, store.Entry{Label: "one"}, make([]byte, 4<<20)))
		}
	}
	s, _ := filled(t)
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), childDir+"="+s.Dir)
	out := fx.Must(child.StdoutPipe())
	fx.Must(0, child.Start())
	fx.Must(bufio.NewReader(out).ReadString('\n'))

	waiting, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := s.Lock(waiting, store.Key{2}); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("the lock of a live process gave %v", errors.Join(err, child.Process.Kill()))
	}
	fx.Must(0, child.Process.Kill())
	fx.Fails(t, child.Wait(), "killed")
	fx.Must(s.Lock(t.Context(), store.Key{2}))()
	if _, _, found := s.Read(store.Key{1}); !found {
		t.Error("the finished entry was lost")
	}
	if fx.Must(0, s.Clear()); len(fx.Must(os.ReadDir(s.Dir))) > 0 {
		t.Error("clearing left the killed process's files")
	}
}

func ExampleStore() {
	dir, _ := os.MkdirTemp("", "store")
	defer os.RemoveAll(dir)
	s, key := &store.Store{Dir: dir}, store.Key{1}
	_ = s.Write(key, store.Entry{Label: "an answer"}, []byte("42"))
	entry, data, found := s.Read(key)
	fmt.Println(entry.Label, string(data), found)
	// Output: an answer 42 true
}
