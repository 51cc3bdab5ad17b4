package lab

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"sync"
	"time"

	"github.com/gnnprobe/gnnprobe/kernelext/store"
	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// step is a lazy value.
type step[T any] struct {
	lab   *Lab
	label string
	seed  uint64
	key   func() (key, error)
	// prepare loads the step's inputs, and returns the work itself.
	prepare func(ctx context.Context) (work[T], error)
	// stored is false for a value that is quicker to make than to read.
	stored bool
}

type work[T any] func(ctx context.Context, job device.Job) (T, error)

// slot is a step's result in this process.
type slot struct {
	sync.Mutex
	done    bool
	value   any
	seconds float64
}

// derived returns an unstored step that maps another's result.
func derived[S, T any](from *step[S], how any, f func(S) (T, error)) *step[T] {
	return &step[T]{
		lab: from.lab, label: "After " + from.label, seed: from.seed,
		key: keyOf("", how, from.key),
		prepare: func(ctx context.Context) (work[T], error) {
			input, err := from.load(ctx)
			return func(context.Context, device.Job) (T, error) { return f(input) }, err
		},
	}
}

func (s *step[T]) get() T { return Must(s.load(context.Background())) }

func (s *step[T]) load(ctx context.Context) (value T, _ error) {
	result, err := s.resolve(ctx)
	if err != nil {
		return value, err
	}
	return result.value.(T), nil
}

// seconds returns how long the step's own work took, whenever that was.
func (s *step[T]) seconds() float64 { return Must(s.resolve(context.Background())).seconds }

func (s *step[T]) resolve(ctx context.Context) (*slot, error) {
	k, err := s.key()
	if err != nil {
		return nil, err
	}
	shared, _ := s.lab.results.LoadOrStore(k, &slot{})
	result := shared.(*slot)
	result.Lock()
	defer result.Unlock()
	if result.done {
		return result, nil
	}
	var value T
	if disk := s.lab.config.Store; disk != nil && s.stored && !k.volatile {
		value, result.seconds, err = s.throughStore(ctx, disk, k.sum)
	} else {
		value, result.seconds, err = s.compute(ctx)
	}
	result.value, result.done = value, err == nil
	return result, err
}

func (s *step[T]) throughStore(ctx context.Context, disk *store.Store, key store.Key) (T, float64, error) {
	value, seconds, found := read[T](disk, key)
	if found {
		return value, seconds, nil
	}
	unlock, err := disk.Lock(ctx, key)
	if ctx.Err() != nil && err != nil {
		return value, 0, err
	}
	if err != nil {
		s.lab.warnOfStore(err)
		return s.compute(ctx)
	}
	defer unlock()
	if value, seconds, found = read[T](disk, key); found { // another process had the lock, and has finished
		return value, seconds, nil
	}
	if value, seconds, err = s.compute(ctx); err != nil || s.lab.cutShort.Load() {
		return value, seconds, err
	}
	if err := write(disk, key, fmt.Sprintf("%s, seed %d", s.label, s.seed), seconds, value); err != nil {
		s.lab.warnOfStore(err)
	}
	return value, seconds, nil
}

// warnOfStore is no error, since a cache that fails must not cost the result.
func (l *Lab) warnOfStore(err error) {
	if l.config.Warn != nil {
		l.warned.Do(func() { l.config.Warn(fmt.Errorf("results are not being kept: %w", err)) })
	}
}

func read[T any](disk *store.Store, key store.Key) (value T, seconds float64, found bool) {
	var decoded T
	entry, data, found := disk.Read(key)
	if !found || gob.NewDecoder(bytes.NewReader(data)).Decode(&decoded) != nil {
		return value, 0, false
	}
	return decoded, entry.Seconds, true
}

func write(disk *store.Store, key store.Key, label string, seconds float64, value any) error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(value); err != nil {
		return err
	}
	return disk.Write(key, store.Entry{Label: label, Created: time.Now(), Seconds: seconds}, data.Bytes())
}

func (s *step[T]) compute(ctx context.Context) (value T, seconds float64, _ error) {
	run, err := s.prepare(ctx)
	if err != nil {
		return value, 0, err
	}
	job := device.Job{Seed: s.seed}
	if job.Device, err = s.lab.device(); err != nil {
		return value, 0, err
	}
	var finish func()
	job.Progress, finish = s.lab.progress(ctx, s.label)
	defer finish()
	start := time.Now()
	if value, err = run(ctx, job); err != nil {
		err = fmt.Errorf("%s: %w", s.label, err)
	}
	return value, time.Since(start).Seconds(), err
}
