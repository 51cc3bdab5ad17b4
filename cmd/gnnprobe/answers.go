package main

import (
	"github.com/gnnprobe/gnnprobe/kernelext/answers"
	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// This file gives the facts of the printed answers to --json.

type answerJSON struct {
	ID    string `json:"id"`
	Class string `json:"class"`
	outcomeJSON
	For            []reasonJSON       `json:"for"`
	Against        []reasonJSON       `json:"against"`
	Counterfactual counterfactualJSON `json:"counterfactual"`
	Faithfulness   faithfulnessJSON   `json:"faithfulness"`
}

// outcomeJSON is what the model says on some graph. The confidence is that of the class explained.
type outcomeJSON struct {
	Predicted  string  `json:"predicted"`
	Confidence float32 `json:"confidence"`
}

type linkJSON struct {
	Source string `json:"source"`
	Target string `json:"target"`
}

type reasonJSON struct {
	linkJSON
	Weight  float32     `json:"weight"`
	Without outcomeJSON `json:"without"`
}

type counterfactualJSON struct {
	Finding explain.Finding `json:"finding"`
	Proved  bool            `json:"proved"`
	Delete  []linkJSON      `json:"delete"`
	Insert  []linkJSON      `json:"insert"`
	Then    *outcomeJSON    `json:"then"`
}

type faithfulnessJSON struct {
	Deleted        int         `json:"deleted"`
	Without        outcomeJSON `json:"without"`
	Control        float32     `json:"control"`
	ControlChanges int         `json:"control_changes"`
	ControlDraws   int         `json:"control_draws"`
}

// namer puts a graph's ids and class names in place of numbers.
type namer struct{ *graphs.Graph }

func (n namer) answers(all []answers.Answer) (named []answerJSON) {
	for _, a := range all {
		named = append(named, answerJSON{
			ID: n.ID(a.Node), Class: n.ClassName(a.Class), outcomeJSON: n.outcome(a.Answer),
			For: n.reasons(a.For), Against: n.reasons(a.Against), Counterfactual: n.counterfactual(a),
			Faithfulness: faithfulnessJSON{
				Deleted: a.Deleted, Without: n.outcome(a.Without),
				Control: a.Control, ControlChanges: a.ControlChanges, ControlDraws: explain.ControlDraws,
			},
		})
	}
	return named
}

func (n namer) outcome(a explain.Answer) outcomeJSON {
	return outcomeJSON{n.ClassName(a.Predicted), a.Confidence}
}

func (n namer) links(edges []explain.Edge) []linkJSON {
	named := []linkJSON{}
	for _, e := range edges {
		named = append(named, n.link(e))
	}
	return named
}

func (n namer) link(e explain.Edge) linkJSON {
	return linkJSON{n.ID(int(e.Source)), n.ID(int(e.Target))}
}

func (n namer) reasons(side []explain.Reason) []reasonJSON {
	named := []reasonJSON{}
	for _, r := range side {
		named = append(named, reasonJSON{n.link(r.Edge), r.Weight, n.outcome(r.Without)})
	}
	return named
}

func (n namer) counterfactual(a answers.Answer) counterfactualJSON {
	s := a.Counterfactual.Mask.Search
	deletions, insertions := a.Edits()
	named := counterfactualJSON{Finding: s.Finding, Proved: s.Proved, Delete: n.links(deletions), Insert: n.links(insertions)}
	if s.Finding == explain.Found {
		named.Then = new(n.outcome(s.Then))
	}
	return named
}
