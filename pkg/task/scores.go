package task

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/stat"

	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Scores says how well predicted classes fit the true labels of some items.
// Errors are in percent. A score that those labels cannot give is NaN.
type Scores struct {
	// Nodes counts the items that have a true label.
	Nodes int
	// MCR is the share of them that are misclassified.
	MCR float64
	// Classes has each true class that occurs among them.
	Classes []ClassScore
	// BalancedError is the mean of the classes' errors, so that a rare class
	// counts as much as a common one.
	BalancedError float64
	// AUC is for the logits of two classes: see [AUC].
	AUC float64
	// Majority names the most common true class, and MajorityMCR is the MCR of
	// giving it to every item.
	Majority    string
	MajorityMCR float64
	// OnlyClass names the class predicted for every item of the task, or is
	// empty if the predictions differ.
	OnlyClass string
}

// ClassScore is the share of a true class's items that are misclassified.
type ClassScore struct {
	Name  string
	Nodes int
	Error float64
}

// Score implements Task.
func (c classification) Score(logits []float32, classes int, items []int) Scores {
	s := c.ScoreClasses(Predicted(logits, classes), items)
	if classes != 2 {
		return s
	}
	var (
		leads    []float64
		isSecond []bool
	)
	for _, item := range items {
		if truth := c.labels[item]; truth != graphs.Unlabelled {
			leads = append(leads, float64(logits[2*item+1])-float64(logits[2*item]))
			isSecond = append(isSecond, truth == 1)
		}
	}
	s.AUC = AUC(leads, isSecond)
	return s
}

// ScoreClasses is Score for every item's class from any source. It has no AUC.
func (c classification) ScoreClasses(predicted, items []int) Scores {
	s := Scores{MCR: c.MCR(predicted, items), AUC: math.NaN()}
	members := make([][]int, len(c.classes))
	for _, item := range items {
		if truth := c.labels[item]; truth != graphs.Unlabelled {
			members[truth] = append(members[truth], item)
		}
	}
	most, summedErrors := 0, 0.0
	for class, own := range members {
		if len(own) == 0 {
			continue
		}
		score := ClassScore{Name: c.classes[class], Nodes: len(own), Error: c.MCR(predicted, own)}
		s.Classes = append(s.Classes, score)
		s.Nodes += score.Nodes
		summedErrors += score.Error
		if score.Nodes > most {
			most, s.Majority = score.Nodes, score.Name
		}
	}
	s.BalancedError = summedErrors / float64(len(s.Classes))
	s.MajorityMCR = 100 * float64(s.Nodes-most) / float64(s.Nodes)
	if slices.Min(predicted) == slices.Max(predicted) {
		s.OnlyClass = c.className(predicted[0])
	}
	return s
}

// MCR returns the misclassification rate in percent, over those of the items
// that have a label. It is NaN if none has.
func (c classification) MCR(predicted, items []int) float64 {
	var wrong, labelled float64
	for _, item := range items {
		if truth := c.labels[item]; truth != graphs.Unlabelled {
			labelled++
			if predicted[item] != truth {
				wrong++
			}
		}
	}
	return 100 * wrong / labelled
}

// MeanScores averages the scores of one or more models on the same items.
func MeanScores(all []Scores) Scores {
	mean := func(of func(Scores) float64) (sum float64) {
		for _, s := range all {
			sum += of(s)
		}
		return sum / float64(len(all))
	}
	m := all[0]
	m.MCR = mean(func(s Scores) float64 { return s.MCR })
	m.BalancedError = mean(func(s Scores) float64 { return s.BalancedError })
	m.AUC = mean(func(s Scores) float64 { return s.AUC })
	m.Classes = slices.Clone(m.Classes)
	for i := range m.Classes {
		m.Classes[i].Error = mean(func(s Scores) float64 { return s.Classes[i].Error })
	}
	if slices.ContainsFunc(all, func(s Scores) bool { return s.OnlyClass != m.OnlyClass }) {
		m.OnlyClass = ""
	}
	return m
}

// MajorityBalancedError returns the balanced error of giving every item the majority's class.
func (s Scores) MajorityBalancedError() float64 {
	return 100 * float64(len(s.Classes)-1) / float64(len(s.Classes))
}

// Verdict returns a sentence if the model is no better than always answering
// the majority's class, and otherwise nothing. No attack can do such a model
// much harm, so it would pass as robust.
//
// To be better, a model must cut the majority's MCR or its balanced error by a
// twentieth. Either will do, since finding a rare class often costs MCR.
func (s Scores) Verdict() string {
	const mostLeft = 0.95
	if s.Nodes == 0 && s.OnlyClass != "" {
		return fmt.Sprintf("The model tells no nodes apart: it gives every one the class %q.", s.OnlyClass)
	}
	better := s.MCR < mostLeft*s.MajorityMCR || s.BalancedError < mostLeft*s.MajorityBalancedError()
	severalClasses := len(s.Classes) > 1 // on nodes of one class, the majority is never wrong
	if better || !severalClasses && s.OnlyClass == "" {
		return ""
	}
	reason := fmt.Sprintf("its MCR is %.1f%% against %.1f%%, and its balanced error %.1f%% against %.1f%%",
		s.MCR, s.MajorityMCR, s.BalancedError, s.MajorityBalancedError())
	if s.OnlyClass != "" {
		reason = fmt.Sprintf("it predicts one class, %q, for every node", s.OnlyClass)
	}
	return fmt.Sprintf("The model is no better than always answering the majority class, %q: %s.", s.Majority, reason)
}

// AUC returns the area under the ROC curve, from 0 to 1: the chance that a
// positive item has a higher value than a negative one, where a tie counts half.
// It is NaN unless there are both kinds. It reorders its arguments.
func AUC(values []float64, positive []bool) float64 {
	if !slices.Contains(positive, true) || !slices.Contains(positive, false) {
		return math.NaN()
	}
	stat.SortWeightedLabeled(values, positive, nil)
	truePositives, falsePositives, _ := stat.ROC(nil, values, positive, nil)
	return integrate.Trapezoidal(falsePositives, truePositives)
}
