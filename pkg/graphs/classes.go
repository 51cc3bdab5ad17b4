package graphs

import "slices"

// InClasses returns the graph with the named classes, in their order, as a
// model knows them. Each node keeps the name of its class. It is an error if a
// name comes twice, or if a node's class is not among the names.
func (g *Graph) InClasses(names []string) (*Graph, error) {
	number := make(map[string]int, len(names))
	for class, name := range names {
		if _, taken := number[name]; taken {
			return nil, invalid("two classes have the name %q", name)
		}
		number[name] = class
	}
	renumbered := *g
	renumbered.data.Classes = slices.Clone(names)
	renumbered.data.Labels = slices.Clone(g.Labels())
	for v, label := range g.Labels() {
		if label == Unlabelled {
			continue
		}
		class, found := number[g.ClassName(label)]
		if !found {
			return nil, invalid("node %s has the class %q, which is not among %q", g.ID(v), g.ClassName(label), names)
		}
		renumbered.data.Labels[v] = class
	}
	return &renumbered, nil
}
