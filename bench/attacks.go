package main

import (
	"context"
	"fmt"
	"log"
	"path/filepath"
	"time"

	"github.com/gnnprobe/gnnprobe/datasets"
	"github.com/gnnprobe/gnnprobe/internal/atomicfile"
	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/kernelext/tidy"
	"github.com/gnnprobe/gnnprobe/pkg/attack"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

// compareAttacks runs each attack once on a GCN, at 5% of the links.
func compareAttacks(name, dir string) *tidy.Table {
	ctx, job, weights := context.Background(), lab.Job(0), filepath.Join(dir, "weights.safetensors")
	g := lab.Must(datasets.Load(ctx, name))
	model, _, err := gnn.Training{}.Fit(ctx, gnn.GCN{}, g, job)
	lab.Must(0, atomicfile.Write(weights, lab.Must(model, err).Encode))

	table := tidy.New("data", "labels", "attack", "MCR", "seconds", "PyG's attack", "its MCR", "its seconds", "times faster")
	for _, labels := range []gnn.Labels{gnn.TrueLabels, gnn.PredictedLabels} {
		against := func(peer string, ours ...attack.Method) {
			var theirSeconds, theirMCR float64
			printed, _ := process(interpreter(), "bench/attacks.py", peer, name, weights, string(labels))
			lab.Must(fmt.Sscan(printed, &theirSeconds, &theirMCR))
			for _, method := range ours {
				start := time.Now()
				r := lab.Must(attack.Run(ctx, method, lab.Must(model.On(g)), attack.Threat{Labels: labels}, job))
				seconds := time.Since(start).Seconds()
				table.Add(g.Name(), string(labels), r.Method, r.MCR, digits(seconds), peer, theirMCR, digits(theirSeconds), digits(theirSeconds/seconds))
			}
			log.Printf("%s, %s labels: timed against %s", g.Name(), labels, peer)
		}
		against("prbcd", attack.Search{Budget: 0.05}, attack.Search{Budget: 0.05, Effort: 0.2}, attack.PRBCD{Budget: 0.05})
		against("grbcd", attack.GRBCD{Budget: 0.05})
	}
	return table
}
