package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// cost is what a process reports of a task.
type cost struct {
	// Cold is the seconds of the first run, and Warm those of the fastest after it, if any.
	Cold, Warm float64
	// MB is the process's peak resident size.
	MB int64 `json:",omitempty"`
	// Extrapolated says that only the first steps were run.
	Extrapolated bool
	Note         string

	name string
}

func (c cost) best() float64 { return cmp.Or(c.Warm, c.Cold) }

func (c cost) mark() string { return map[bool]string{true: "≈"}[c.Extrapolated] }

func (c cost) note() string {
	if c.Note == "" {
		return ""
	}
	return " (" + c.Note + ")"
}

func (c cost) cells() []any {
	return []any{digits(c.Cold), digits(c.Warm), digits(float64(c.MB))}
}

// Warm runs go on for so many seconds, unless the cold one was too long to need any.
const warmSeconds, tooLong = 2, 8

// answer times a request in this process, as measure in peers.py does.
func answer(text string) {
	var r request
	lab.Must(0, json.Unmarshal([]byte(text), &r))
	var job device.Job
	if r.Task != "start-up" {
		job.Device = lab.Must(device.Open(r.Backend))
	}
	run, c := tasks[r.Task](r, job), cost{}
	once := func() float64 {
		runtime.GC()
		start := time.Now()
		c.Note = run()
		return time.Since(start).Seconds()
	}
	c.Cold = once()
	for spent := 0.0; spent < warmSeconds && (c.Cold < tooLong || job.On().Accelerated()); {
		seconds := once()
		c.Warm, spent = min(cmp.Or(c.Warm, math.Inf(1)), seconds), spent+max(seconds, 0.01)
	}
	lab.Must(0, json.NewEncoder(os.Stdout).Encode(c))
}

func (b *bench) timeOurs(r request) (cost, error) {
	switch r.Task {
	case "command":
		return timeProcess(command, "explain", "--no-cache", "--backend", r.Backend, "--data", r.Data, "--weights", r.Weights,
			"--method", "gnnexplainer", "--top-k", "2", "--out", r.Output)
	case "cell":
		return b.timeCell(r)
	}
	printed, c, err := process(lab.Must(os.Executable()), "-child", r.String())
	if err != nil {
		return cost{}, err
	}
	return c, json.Unmarshal(printed, &c)
}

func (r request) String() string { return string(lab.Must(json.Marshal(r))) }

const command = "bin/gnnprobe"

func interpreter() string { return cmp.Or(os.Getenv("PYTHON"), "python3") }

// peerServer is a Python that has imported PyTorch, and forks for each request.
type peerServer struct {
	requests io.Writer
	answers  *json.Decoder
}

func (b *bench) timePeer(r request) (c cost) {
	if r.Task == "command" {
		c = lab.Must(timeProcess(interpreter(), "bench/batched.py", r.String()))
	} else {
		if b.peers == nil {
			cmd := exec.Command(interpreter(), "-W", "ignore", "bench/peers.py")
			cmd.Stderr, cmd.Env = os.Stderr, append(os.Environ(), "TORCHINDUCTOR_CACHE_DIR="+b.dir,
				"PYTORCH_NVML_BASED_CUDA_CHECK=1") // or an import that looks for a GPU spoils it for the forks
			b.peers = &peerServer{lab.Must(cmd.StdinPipe()), json.NewDecoder(bufio.NewReader(lab.Must(cmd.StdoutPipe())))}
			lab.Must(0, cmd.Start())
		}
		lab.Must(0, json.NewEncoder(b.peers.requests).Encode(r))
		lab.Must(0, b.peers.answers.Decode(&c))
	}
	c.name = r.Peer
	return c
}

// timeProcess times a whole program, which is cold every time. It takes the
// fastest of as many runs as fit in a few seconds.
func timeProcess(program string, args ...string) (best cost, _ error) {
	for spent := 0.0; spent < tooLong; {
		_, c, err := process(program, args...)
		if err != nil {
			return cost{}, err
		}
		if spent += max(c.Cold, 1); best.Cold == 0 || c.Cold < best.Cold {
			best = c
		}
	}
	return best, nil
}

// process returns what a program prints, and its whole cost.
func process(program string, args ...string) ([]byte, cost, error) {
	cmd := exec.Command(program, args...)
	// A child's peak starts from its parent's, so the parent's is reset first.
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0) // Linux only
	start := time.Now()
	printed, err := cmd.Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		err = fmt.Errorf("%w: %s", err, exit.Stderr)
	}
	if err != nil {
		return nil, cost{}, err
	}
	peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10
	if runtime.GOOS == "darwin" { // in bytes there
		peak >>= 10
	}
	return printed, cost{Cold: time.Since(start).Seconds(), MB: peak}, nil
}
