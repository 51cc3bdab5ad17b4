//go:build xla && !(linux && amd64)

package main

import "github.com/gomlx/go-xla/installer"

// install fetches a plugin, unless it is there.
func install(plugin string) error {
	return installer.AutoInstallPlugin(plugin, "", true, installer.Quiet)
}
