//go:build !gnnprobe_cell

package gnnprobe

import "embed"

// Notebooks holds the folder of that name. Cells are built without it, or else
// each save of a notebook would make the next cell compile the library again.
//
//go:embed notebooks/*.ipynb notebooks/example
var Notebooks embed.FS
