package routenet

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/gnnprobe/gnnprobe/internal/table"
)

// index finds a topology's nodes by name, and its links by their ends.
type index struct {
	nodes map[string]int
	links map[[2]int]int
}

func (t Topology) index() index {
	x := index{map[string]int{}, map[[2]int]int{}}
	for v, name := range t.Nodes {
		x.nodes[name] = v
	}
	for i, l := range t.Links {
		x.links[[2]int{l.From, l.To}] = i
	}
	return x
}

func (x index) ends(from, to string) (ends [2]int, _ error) {
	for i, name := range []string{from, to} {
		v, found := x.nodes[name]
		if ends[i] = v; !found {
			return ends, fmt.Errorf("the topology has no node %q", name)
		}
	}
	return ends, nil
}

// ReadTopology reads the columns source, target and capacity (kbit/s). A link
// goes both ways, unless the other direction has a row of its own.
func ReadTopology(r io.Reader, name string) (Topology, error) {
	t := Topology{Name: name}
	x := t.index()
	err := table.Read(r, []string{"source", "target", "capacity"}, func(row table.Row) error {
		from, to := row.Fields[0], row.Fields[1]
		for _, node := range row.Fields[:2] {
			if _, known := x.nodes[node]; !known {
				x.nodes[node], t.Nodes = len(t.Nodes), append(t.Nodes, node)
			}
		}
		ends := [2]int{x.nodes[from], x.nodes[to]}
		capacity, err := row.Number(2)
		if _, repeated := x.links[ends]; err != nil || capacity <= 0 || repeated || ends[0] == ends[1] || from == "" || to == "" {
			return cmp.Or(err, fmt.Errorf("the link from %q to %q must join two nodes, appear once, and have a capacity above 0", from, to))
		}
		x.links[ends], t.Links = len(t.Links), append(t.Links, Link{ends[0], ends[1], float32(capacity)})
		return nil
	})
	for _, l := range t.Links {
		if _, given := x.links[[2]int{l.To, l.From}]; !given {
			t.Links = append(t.Links, Link{l.To, l.From, l.Capacity})
		}
	}
	if err == nil && len(t.Links) == 0 {
		err = errors.New("there are no links")
	}
	if i, j, found := table.Alike(t.Nodes); found && err == nil {
		err = fmt.Errorf("the node %q looks like %q: spell them alike, or further apart", t.Nodes[j], t.Nodes[i])
	}
	return t, err
}

// ReadTraffic reads the columns source, target and rate (kbit/s), and returns a
// sample with a path for each row, on a route of the fewest hops.
func ReadTraffic(r io.Reader, t Topology) (*Sample, error) {
	s, x, seen, routes := &Sample{Topology: t}, t.index(), map[[2]int]bool{}, map[int]func(int) []int{}
	err := table.Read(r, []string{"source", "target", "rate"}, func(row table.Row) error {
		from, to := row.Fields[0], row.Fields[1]
		ends, err1 := x.ends(from, to)
		rate, err2 := row.Number(2)
		if err := cmp.Or(err1, err2); err != nil {
			return err
		}
		if routes[ends[0]] == nil {
			routes[ends[0]] = t.routesFrom(ends[0], t.hopCosts())
		}
		switch route := routes[ends[0]](ends[1]); {
		case rate < 0:
			return fmt.Errorf("the rate from %s to %s is negative", from, to)
		case ends[0] == ends[1] && rate == 0: // the diagonal of a matrix
		case route == nil:
			return fmt.Errorf("no route leads from %s to %s", from, to)
		case seen[ends]:
			return fmt.Errorf("the traffic from %s to %s is given twice", from, to)
		default:
			seen[ends], s.Paths = true, append(s.Paths, Path{Links: route, Traffic: float32(rate)})
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return s, s.Check()
}

// ReadRouting reads the columns source, target and route, and returns s with
// those paths on those routes. A route lists its nodes, with ">" or spaces between.
func ReadRouting(r io.Reader, s *Sample) (*Sample, error) {
	x, routes := s.index(), map[[2]int][]int{}
	err := table.Read(r, []string{"source", "target", "route"}, func(row table.Row) error {
		from, to := row.Fields[0], row.Fields[1]
		ends, err := x.ends(from, to)
		if err != nil {
			return err
		}
		nodes := strings.Fields(row.Fields[2])
		if strings.Contains(row.Fields[2], ">") {
			nodes = strings.Split(row.Fields[2], ">")
		}
		var route []int
		for i := 1; i < len(nodes); i++ {
			hop, err := x.ends(strings.TrimSpace(nodes[i-1]), strings.TrimSpace(nodes[i]))
			link, found := x.links[hop]
			if route = append(route, link); err != nil || !found {
				return cmp.Or(err, fmt.Errorf("the route goes from %s to %s, but no link does", s.Nodes[hop[0]], s.Nodes[hop[1]]))
			}
		}
		if len(route) == 0 || [2]int{s.Links[route[0]].From, s.Links[route[len(route)-1]].To} != ends || routes[ends] != nil {
			return fmt.Errorf("the route %q must lead from %s to %s, and be their only one", row.Fields[2], from, to)
		}
		routes[ends] = route
		return nil
	})
	if err != nil {
		return nil, err
	}
	routed := s.withDelays(nil, "")
	for p := range routed.Paths {
		if from, to := s.Ends(p); routes[[2]int{from, to}] != nil {
			routed.Paths[p].Links = routes[[2]int{from, to}]
		}
	}
	return routed, routed.Check()
}
