package format

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/internal/datafile"
)

func isDOT(text []byte) bool {
	s := dotScanner{rest: string(text[:min(len(text), datafile.MaxLineBytes)])}
	t := s.next()
	if t.kind == "strict" {
		t = s.next()
	}
	if t.kind != "digraph" && t.kind != "graph" {
		return false
	}
	t = s.next()
	return t.kind == "{" || t.kind == dotID && s.next().kind == "{"
}

// dotGraph is a graph or subgraph: its attributes, those that its nodes and edges start with, and its tasks.
type dotGraph struct {
	graph, node, edge attributes
	tasks             []int
}

// dotScope is an open subgraph, with the defaults in force there.
type dotScope struct {
	own        *dotGraph // what it has again when it is reopened
	node, edge attributes
	depth      int
}

type subgraphName struct {
	within *dotGraph
	name   string
}

// dotParser reads DOT by recursive descent. After an error it meets only dotEnd,
// so its methods return no errors.
type dotParser struct {
	dotScanner
	token dotToken
	parts int // tasks, edges and attributes that the file has asked for, repeated ones too

	// The graph being read:
	*attributed
	strict    bool
	subgraphs map[subgraphName]*dotGraph
	mentioned []int // tasks in the order met; a subgraph's are a stretch of it
}

func readDOT(text []byte, src *source) ([]*graphs.Graph, error) {
	src.format = "DOT"
	p := dotParser{dotScanner: dotScanner{rest: string(text), line: 1}}
	p.advance()
	var library []*graphs.Graph
	for p.token.kind != dotEnd || library == nil {
		p.attributed, p.subgraphs, p.mentioned = newAttributed(src), make(map[subgraphName]*dotGraph), nil
		id, as := p.graph()
		if p.err != nil {
			return nil, p.err
		}
		found, err := buildDOT(p.attributed, as)
		several := library != nil || p.token.kind != dotEnd
		if err != nil && several {
			return nil, fmt.Errorf("graph %d, %.80q: %w", len(library)+1, id, err)
		} else if err != nil {
			return nil, err
		} else if several { // generators call every graph G, so a lone graph is better named for its file
			found[0].Name = cmp.Or(found[0].Name, strings.Clone(id))
		}
		library = append(library, found...)
		if len(library) > datafile.MaxGraphs {
			return nil, datafile.Exceeded(datafile.MaxGraphs, "graphs")
		}
	}
	return library, p.err
}

func (p *dotParser) advance() { p.token = p.next() }

func (p *dotParser) stop(err error) {
	p.fail(p.token.line, err)
	p.advance()
}

func (p *dotParser) accept(kind string) bool {
	if p.token.kind != kind {
		return false
	}
	p.advance()
	return true
}

func (p *dotParser) expect(kind string) string {
	t := p.token
	if !p.accept(kind) {
		found := fmt.Sprintf("%.40q", t.text)
		if t.kind == dotEnd {
			found = dotEnd
		}
		p.stop(fmt.Errorf("expected %s, found %s", kind, found))
	}
	return t.text
}

func (p *dotParser) graph() (id string, as attributes) {
	p.strict = p.accept("strict")
	if p.token.kind == "graph" {
		p.stop(errors.New("the graph is undirected; tasks need a digraph"))
	}
	p.expect("digraph")
	if p.token.kind == dotID {
		id = p.expect(dotID)
	}
	root := new(dotGraph)
	p.block(dotScope{own: root, depth: 1})
	p.accept(";")
	return id, root.graph
}

// block reads statements in braces.
func (p *dotParser) block(scope dotScope) {
	if scope.depth > datafile.MaxNesting {
		p.stop(datafile.Exceeded(datafile.MaxNesting, "levels of nesting"))
	}
	p.expect("{")
	for own := scope.own; p.token.kind != "}" && p.token.kind != dotEnd; {
		switch {
		case p.accept(";"):
		case p.accept("graph"):
			own.graph = p.merge(own.graph, p.attributes()...)
		case p.accept("node"):
			set := p.attributes()
			own.node, scope.node = p.merge(own.node, set...), p.merge(scope.node, set...)
		case p.accept("edge"):
			set := p.attributes()
			own.edge, scope.edge = p.merge(own.edge, set...), p.merge(scope.edge, set...)
		case p.token.kind == dotID && strings.HasPrefix(p.rest, "="):
			own.graph = p.assignment(own.graph)
		default:
			p.nodesAndEdges(scope)
		}
	}
	p.expect("}")
}

// assignment reads name=value, and gives as with it.
func (p *dotParser) assignment(as attributes) attributes {
	name := p.expect(dotID)
	p.expect("=")
	if p.token.kind == "edge" { // a keyword, but pin=edge is what people write
		p.token.kind = dotID
	}
	return p.merge(as, attribute{name, p.expect(dotID)})
}

// merge is with, within the limits.
func (p *dotParser) merge(as attributes, set ...attribute) attributes {
	merged := as.with(set...)
	if err := checkAttributes(len(merged)); err != nil {
		p.stop(err)
	}
	return merged
}

func (p *dotParser) attributes() (as attributes) {
	for p.accept("[") {
		for p.token.kind == dotID {
			as = p.assignment(as)
			_ = p.accept(",") || p.accept(";")
		}
		p.expect("]")
	}
	return as
}

// nodesAndEdges reads a node, a subgraph, or a chain of them joined by arrows.
func (p *dotParser) nodesAndEdges(scope dotScope) {
	plain := p.token.kind == dotID
	ends := [][]int{p.end(scope)}
	for p.accept("->") {
		ends = append(ends, p.end(scope))
	}
	if p.token.kind == "--" {
		p.stop(errors.New("the edge -- has no direction; write ->"))
	}
	set := p.attributes()
	if len(ends) == 1 {
		for i := 0; plain && set != nil && i < len(ends[0]); i++ {
			if task := ends[0][i]; p.spend(len(p.nodes[task]) + len(set)) {
				p.nodes[task] = p.merge(p.nodes[task], set...)
			}
		}
		return
	}
	all := p.merge(scope.edge, set...)
	for i := 1; i < len(ends) && p.spend(len(all)-len(set)+max(len(ends[i-1]), 1)*max(len(ends[i]), 1)); i++ {
		if err := p.connect(ends[i-1], ends[i], all, set); err != nil {
			p.stop(err)
		}
	}
}

// spend counts work before it is done, since a short line can ask for many edges.
func (p *dotParser) spend(parts int) bool {
	p.parts += max(parts, 0)
	if p.parts > 3*datafile.MaxLibraryParts {
		p.stop(errLibraryTooLarge)
	} else if parts > datafile.MaxEdges {
		p.stop(datafile.Exceeded(datafile.MaxEdges, "edges"))
	}
	return p.err == nil
}

func (p *dotParser) connect(parents, children []int, all, set attributes) error {
	key := set.get("key")
	if p.strict {
		key = soleKey
	}
	children = slices.Compact(slices.Sorted(slices.Values(children)))
	for _, from := range slices.Compact(slices.Sorted(slices.Values(parents))) {
		for _, to := range children {
			edge, err := p.addEdge(from, to, 0)
			if err == nil {
				err = p.addArrow(edge, key, all, set)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// end reads one end of an edge, a list of nodes or a subgraph, and gives its tasks.
func (p *dotParser) end(scope dotScope) []int {
	first := len(p.mentioned)
	if p.accept("subgraph") || p.token.kind == "{" {
		own := new(dotGraph)
		if p.token.kind == dotID {
			name := subgraphName{scope.own, p.expect(dotID)}
			own = cmp.Or(p.subgraphs[name], own)
			p.subgraphs[name] = own
		}
		if len(p.subgraphs) > datafile.MaxTasks {
			p.stop(datafile.Exceeded(datafile.MaxTasks, "named subgraphs"))
		}
		p.block(dotScope{own, scope.node.with(own.node...), scope.edge.with(own.edge...), scope.depth + 1})
		own.tasks = append(own.tasks, p.mentioned[first:]...)
		p.spend(len(p.mentioned) - first)
		return own.tasks
	}
	for more := true; more; more = p.accept(",") {
		p.node(scope)
	}
	return p.mentioned[first:]
}

func (p *dotParser) node(scope dotScope) {
	id := p.expect(dotID)
	for p.accept(":") { // a port
		p.expect(dotID)
	}
	if _, known := p.tasks[id]; !known {
		if err := p.addNode(id, scope.node); err != nil {
			p.stop(err)
			return
		}
	}
	p.mentioned = append(p.mentioned, p.tasks[id])
	p.spend(1)
}
