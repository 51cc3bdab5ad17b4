package lab

import (
	"context"
	"fmt"
	"slices"

	"github.com/gnnprobe/gnnprobe/kernelext/internal/cell"
	"github.com/gnnprobe/gnnprobe/pkg/attack"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

// Masks is a model's explanations.
type Masks struct {
	model Model
	name  named
	masks *step[*explain.Masks]
	again func(seed uint64) *step[*explain.Masks]
}

// Explain is the explanation of the given nodes, or of every node. An explainer
// defined outside the library is run again in each cell.
func Explain(m Model, e explain.Explainer, nodes ...int) Masks {
	nodes = slices.Clone(nodes)
	options := keyOf("pkg/explain", []any{nodes == nil, nodes}, methodKey(e))
	return Masks{model: m, name: nameOf(e), again: func(seed uint64) *step[*explain.Masks] {
		if !explain.UsesSeed(e) {
			seed = m.seed // so that all the seeds share one result
		}
		return modelStep(m, "Explaining", seed, options, func(ctx context.Context, b *gnn.Binding, job device.Job) (*explain.Masks, error) {
			return e.Explain(ctx, b, nodes, job)
		})
	}}.Seed(int(m.seed))
}

// Seed returns the same model's masks from another seed of the explainer.
func (m Masks) Seed(seed int) Masks {
	m.masks = m.again(uint64(seed))
	return m
}

// Top returns the masks cut to each node's k most important edges.
func (m Masks) Top(k int) Masks {
	m.name = m.name.with("top", k)
	return m.cut([]any{"top", k}, func(all *explain.Masks) (*explain.Masks, error) { return all.Top(k), nil })
}

// Above returns the masks cut to the edges that weigh more than threshold.
func (m Masks) Above(threshold float32) Masks {
	m.name = m.name.with("above", threshold)
	return m.cut([]any{"above", threshold}, func(all *explain.Masks) (*explain.Masks, error) { return all.Above(threshold), nil })
}

func (m Masks) cut(how any, f func(*explain.Masks) (*explain.Masks, error)) Masks {
	whole := m.again
	m.masks, m.again = derived(m.masks, how, f), func(seed uint64) *step[*explain.Masks] { return derived(whole(seed), how, f) }
	return m
}

// Model returns the model explained.
func (m Masks) Model() Model { return m.model }

// Load returns the masks.
func (m Masks) Load(ctx context.Context) (*explain.Masks, error) {
	return use(ctx, m.model.data, m.masks)
}

// Get returns the masks.
func (m Masks) Get() *explain.Masks { return get(m.Load) }

// Of returns node v's mask, and fails the cell if v was not explained.
func (m Masks) Of(v int) explain.Mask {
	mask, explained := m.Get().Of(v)
	if !explained {
		cell.Must(fmt.Errorf("lab: node %d is not among those explained", v))
	}
	return mask
}

// Seconds returns how long the explainer took, or for Top and Above the cut.
func (m Masks) Seconds() float64 { return m.masks.seconds() }

// Guides returns the masks that an attack on the targets needs, if any. For
// Rewire they are those of e.
func Guides(m Model, method attack.Method, e explain.Explainer, targets []int) []Masks {
	if _, isRewire := method.(attack.Rewire); isRewire {
		return []Masks{Explain(m, e)}
	}
	if search, _ := method.(attack.Search); search.Steering == attack.ByMasks {
		return []Masks{Explain(m, explain.GNNExplainer{}, targets...)}
	}
	return nil
}

// LoadAccounts returns the readable account of each node that was explained, in their order.
func (m Masks) LoadAccounts(ctx context.Context) ([]explain.Account, error) {
	accounts := func(ctx context.Context, b *gnn.Binding, job device.Job) ([]explain.Account, error) {
		masks, err := m.Load(ctx)
		if err != nil {
			return nil, err
		}
		return explain.Accounts(ctx, b, masks, job)
	}
	return use(ctx, m.model.data, modelStep(m.model, "Checking the explanations of", m.model.seed, keyOf("pkg/explain", nil, m.masks.key), accounts))
}

// Accounts is LoadAccounts for a cell.
func (m Masks) Accounts() []explain.Account { return get(m.LoadAccounts) }
