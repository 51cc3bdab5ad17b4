package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/gnnprobe/gnnprobe/pkg/attack"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// scores says how well a prediction fits the test nodes' labels.
func scores(g *graphs.Graph, p *gnn.Prediction) []field {
	s := p.Scores(g, g.Split().Test)
	verdict := field{"verdict", p.Scores(g, gnn.Judged(g)).Verdict()}
	return slices.Concat([]field{verdict}, scoreFields("", s), majorityFields(s))
}

// damageFields says what an attack did to its targets.
func damageFields(d attack.Damage) []field {
	var fields []field
	after := scoreFields("", d.Scores)
	for i, before := range scoreFields("clean_", d.CleanScores) {
		fields = append(fields, before, after[i])
	}
	return slices.Concat(fields, majorityFields(d.Scores), []field{{"changed", d.Changed}})
}

func scoreFields(prefix string, s gnn.Scores) []field {
	byClass := field{prefix + "class_errors", ""}
	if s.Nodes > 0 {
		byClass.value = classErrors(s.Classes)
	}
	return []field{{prefix + "mcr", s.MCR}, {prefix + "balanced_error", s.BalancedError}, {prefix + "auc", s.AUC}, byClass}
}

func majorityFields(s gnn.Scores) []field {
	return []field{{"majority_class", s.Majority}, {"majority_mcr", s.MajorityMCR}}
}

// classErrors prints as one line, and in JSON as an object from names to errors.
type classErrors []gnn.ClassScore

func (classes classErrors) String() string {
	var parts []string
	for _, c := range classes {
		parts = append(parts, fmt.Sprintf("%s: %.1f%% of %d", c.Name, c.Error, c.Nodes))
	}
	return strings.Join(parts, ", ")
}

func (classes classErrors) MarshalJSON() ([]byte, error) {
	byName := map[string]float64{}
	for _, c := range classes {
		byName[c.Name] = c.Error
	}
	return json.Marshal(byName)
}
