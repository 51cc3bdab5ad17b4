package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/gnnprobe/gnnprobe/pkg/attack"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// attackFields is the output of attack.
func attackFields(b *gnn.Binding, r *attack.Result) []field {
	gamma := field{"gamma", r.Gamma}
	if math.IsInf(r.Gamma, 1) {
		gamma.value = "inf" // for which JSON has no number
	}
	return slices.Concat(findings(b, r), victimFields(r), []field{
		{"adapted_mcr", r.AdaptedMCR},
		{"insertions", len(r.Flips.Insert)}, {"deletions", len(r.Flips.Delete)}, {"net", r.Flips.Net()}, {"edr", r.EDR()},
		gamma, {"important_nodes", r.Important}, {"evaluation", r.Evaluation}, {"victim", r.Victim},
	}, circumstances(b.Graph(), r))
}

// findings starts the output of attack and audit.
func findings(b *gnn.Binding, r *attack.Result) []field {
	return slices.Concat([]field{
		{"verdict", r.Verdict}, {"data", b.Graph().Name()}, describe(b), {"method", r.Method}, {"flips", r.Flips.Total()},
	}, damageFields(r.Damage))
}

// circumstances ends that output.
func circumstances(g *graphs.Graph, r *attack.Result) []field {
	return []field{
		{"targets", len(r.Targets)}, {"labels", r.Labels}, {"limits", r.Limits.String()},
		{"cleaning", g.Cleaning().String()}, noteField(g.Notes()), {"seed", int(r.Seed)}, {"backend", r.Backend},
	}
}

// victimFields gives the spread of poisoning over its victims.
func victimFields(r *attack.Result) []field {
	seeds, rates := field{"victim_seeds", ""}, field{"victim_mcrs", ""}
	if r.Victims != nil {
		var drawn []uint64
		var mcrs percentages
		for _, v := range r.Victims {
			drawn, mcrs = append(drawn, v.Seed), append(mcrs, v.MCR)
		}
		if seeds.value = drawn; r.Labelled() {
			rates.value = mcrs
		}
	}
	return []field{
		{"clean_mcr_sd", r.SD(func(d attack.Damage) float64 { return d.CleanMCR })},
		{"mcr_sd", r.SD(func(d attack.Damage) float64 { return d.MCR })},
		rates, seeds,
	}
}

// percentages prints briefly, and in full in JSON.
type percentages []float64

func (p percentages) String() string { return fmt.Sprintf("%.5g", []float64(p)) }
