// Command relay is the program that Jupyter starts as gnnprobe's kernel. It runs
// GoNB unchanged behind it, passes their messages on, and adds what GoNB lacks:
//
//   - Run All ends at a cell that fails or is stopped (execute.go);
//   - a mistake is one line that names it (failure.go);
//   - the library's packages are always imported (imports.go);
//   - completion and help work on code that is not finished (assist.go).
package main

import (
	"context"
	"flag"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gnnprobe/gnnprobe/internal/jupyter"
)

func main() {
	connection := flag.String("kernel", "", "Jupyter's connection file")
	source := flag.String("source", "", "the folder of the module that cells import")
	gopls := flag.String("gopls", "", "the folder of gopls")
	flag.Parse()
	path := os.Getenv("PATH")
	if os.Getenv(jupyter.UnattendedEnv) == "" {
		path = *gopls + string(filepath.ListSeparator) + path
	}
	if err := serve(*connection, *source, path); err != nil {
		log.Fatal("gnnprobe's kernel: ", err)
	}
}

// serve runs GoNB with the given PATH, and returns when it has ended.
func serve(connectionFile, source, path string) error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // it is meant for the cell, and GoNB gets it too

	go stopWithParent(stop)

	outer, err := jupyter.ReadConnection(connectionFile)
	if err != nil {
		return err
	}
	client, err := outer.Listen(ctx)
	if err != nil {
		return err
	}
	private, err := os.MkdirTemp("", "relay")
	if err != nil {
		return err
	}
	defer os.RemoveAll(private)
	innerFile := filepath.Join(private, filepath.Base(connectionFile)) // GoNB's widgets need the id in that name
	inner, err := jupyter.WriteConnection(innerFile)
	if err != nil {
		return err
	}

	gonb := exec.CommandContext(ctx, "gonb", "--kernel", innerFile, "-go_work="+source, "-raw_error",
		"-logtostderr=false", "-log_file="+os.DevNull, "-stderrthreshold=FATAL") // it would log every mistake with a stack
	gonb.Env, gonb.Stderr = append(os.Environ(), "PATH="+path), os.Stderr
	gonb.Cancel = func() error { return gonb.Process.Signal(syscall.SIGTERM) } // so that it removes its files
	if err := gonb.Start(); err != nil {
		return err
	}
	go func() {
		if kernel, err := inner.Dial(ctx); err == nil {
			(&relay{client: client, gonb: kernel, library: os.DirFS(source), started: time.Now()}).run()
		}
	}()
	err = gonb.Wait()
	time.Sleep(100 * time.Millisecond) // for its reply to a shutdown to be passed on
	return err
}

// stopWithParent ends the kernel of a Jupyter that was killed, and so could not shut it down.
func stopWithParent(stop func()) {
	for parent := os.Getppid(); os.Getppid() == parent; {
		time.Sleep(time.Second)
	}
	stop()
}
