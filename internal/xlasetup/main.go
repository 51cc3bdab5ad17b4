//go:build xla

// Command xlasetup runs a small program on the backend in GNNPROBE_BACKEND. If
// its PJRT plugin is missing, it first installs that with go-xla's installer,
// unless GOMLX_NO_AUTO_INSTALL is set.
package main

import (
	"log"
	"os"
	"os/exec"
	"strings"

	"github.com/gnnprobe/gnnprobe/pkg/device"
)

const noInstall = "GOMLX_NO_AUTO_INSTALL"

func main() {
	log.SetFlags(0)
	err := try()
	if _, offline := os.LookupEnv(noInstall); err != nil && !offline {
		err = installAndRetry(strings.TrimPrefix(device.Resolve(""), "xla:"))
	}
	if err != nil {
		log.Fatal(err)
	}
}

// installAndRetry tries in a new process, since go-xla lists its plugins only once.
func installAndRetry(plugin string) error {
	if err := install(plugin); err != nil {
		return err
	}
	again := exec.Command(os.Args[0])
	again.Env, again.Stderr = append(os.Environ(), noInstall+"=1"), os.Stderr
	return again.Run()
}

func try() error {
	d, err := device.Open("")
	if err != nil {
		return err
	}
	return d.Check()
}
