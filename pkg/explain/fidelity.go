package explain

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/integrate"

	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

// Fidelity says how far masks account for a model's predictions, as PyG's
// function of that name does (Amara et al., 2022). Each number is the share of
// the nodes for which a mask changes whether the model gives the class explained.
type Fidelity struct {
	// Plus is with the explanation taken away. High means that it is necessary.
	Plus float64
	// Minus is with the explanation alone. Low means that it is sufficient.
	Minus float64
}

// Characterisation returns the harmonic mean of Plus and 1 - Minus.
func (f Fidelity) Characterisation() float64 { return 2 / (1/f.Plus + 1/(1-f.Minus)) }

// SoftFidelity judges the masks with their weights as they are, those of
// features included. Explainers scale their weights differently, so compare
// them by FidelityCurve.
func SoftFidelity(ctx context.Context, model *gnn.Binding, masks *Masks, job device.Job) (Fidelity, error) {
	if err := checkMasks(model, masks); err != nil {
		return Fidelity{}, err
	}
	features, err := masks.featureKind()
	if err != nil {
		return Fidelity{}, err
	}
	results, err := maskedRuns{model: model, masks: masks, features: features}.run(ctx, job)
	if err != nil {
		return Fidelity{}, err
	}
	return results[0], nil
}

// Curve is the fidelity at each of some sparsities.
type Curve struct {
	Sparsities []float64
	Fidelities []Fidelity
}

// FidelityCurve judges the order of the masks' edges. At a sparsity s, a node's
// explanation is the heaviest 1-s of the edges in its receptive field, each
// with the weight 1. An edge that its mask leaves out is never among them, and
// features are not masked. The sparsities must ascend.
func FidelityCurve(ctx context.Context, model *gnn.Binding, masks *Masks, sparsities []float64, job device.Job) (Curve, error) {
	if err := checkMasks(model, masks); err != nil {
		return Curve{}, err
	}
	for _, sparsity := range sparsities {
		if err := checkSparsity(sparsity); err != nil {
			return Curve{}, err
		}
	}
	if len(sparsities) == 0 || !slices.IsSorted(sparsities) {
		return Curve{}, fmt.Errorf("explain: a curve needs sparsities in ascending order, not %v", sparsities)
	}
	results, err := maskedRuns{model: model, masks: masks, sparsities: sparsities}.run(ctx, job)
	return Curve{slices.Clone(sparsities), results}, err
}

// Area returns the area under Plus / (1 - Minus), as PyG's fidelity_curve_auc
// does. It is NaN for a single point, or if some Minus is 1.
func (c Curve) Area() float64 {
	if len(c.Fidelities) < 2 || slices.ContainsFunc(c.Fidelities, func(f Fidelity) bool { return f.Minus == 1 }) {
		return math.NaN()
	}
	ratios := make([]float64, len(c.Fidelities))
	for i, f := range c.Fidelities {
		ratios[i] = f.Plus / (1 - f.Minus)
	}
	return integrate.Trapezoidal(c.Sparsities, ratios)
}

// featureKind returns the kind of feature mask that the masks have.
func (m *Masks) featureKind() (kind gnn.FeatureMask, _ error) {
	for _, mask := range m.Nodes {
		for _, f := range mask.Features {
			own := gnn.PerEntry
			switch {
			case f.Node == gnn.All:
				own = gnn.PerFeature
			case f.Feature == gnn.All:
				own = gnn.PerNode
			}
			if kind != gnn.NoFeatures && kind != own || !(f.Weight >= 0 && f.Weight <= 1) {
				return kind, errors.New("explain: feature masks must all be of one kind, with weights between 0 and 1")
			}
			kind = own
		}
	}
	return kind, nil
}
