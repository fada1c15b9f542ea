package format

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/internal/limit"
)

func isDOT(text []byte) bool {
	s := dotScanner{rest: string(text[:min(len(text), limit.LineBytes)])}
	t := s.next()
	if t.kind == "strict" {
		t = s.next()
	}
	if t.kind != "digraph" && t.kind != "graph" {
		return false
	}
	if t = s.next(); t.kind == dotID {
		t = s.next()
	}
	return t.kind == "{"
}

// dotAttributes are the attributes that matter, as text; "" where not given.
type dotAttributes struct {
	size, expectSize, pin, input, output string // of a node; size of an edge too
	name, weight, deadline               string // of the graph
}

func (a *dotAttributes) set(key, value string) {
	switch strings.ToLower(key) {
	case "size":
		a.size = value
	case "expect_size":
		a.expectSize = value
	case "pin":
		a.pin = value
	case "input":
		a.input = value
	case "output":
		a.output = value
	case "allot_name":
		a.name = value
	case "allot_weight":
		a.weight = value
	case "allot_deadline":
		a.deadline = value
	}
}

// dotScope holds the defaults in force. A subgraph works on a copy.
type dotScope struct {
	graph, node, edge dotAttributes
	depth             int
}

// dotParser reads DOT by recursive descent. After an error it meets only dotEnd,
// so its methods return no errors.
type dotParser struct {
	dotScanner
	token dotToken
	parts int // tasks and edges that the file has asked for, repeated ones too
	dotGraph
}

// dotGraph is the graph being read.
type dotGraph struct {
	*builder
	nodes     []dotAttributes // by task
	mentioned []int           // tasks in the order met; a subgraph's are a stretch of it
}

func readDOT(text []byte, src *source) ([]*graphs.Graph, error) {
	src.format, src.units = "DOT", "operations and bytes"
	p := dotParser{dotScanner: dotScanner{rest: string(text), line: 1}}
	p.advance()
	var library []*graphs.Graph
	var ids []string
	for p.token.kind != dotEnd || library == nil {
		p.dotGraph = dotGraph{builder: newBuilder(src)}
		id, attributes := p.graph()
		if p.err != nil {
			return nil, p.err
		}
		found, err := p.build(attributes)
		if err != nil && (library != nil || p.token.kind != dotEnd) {
			return nil, fmt.Errorf("graph %d, %.80q: %w", len(library)+1, id, err)
		} else if err != nil {
			return nil, err
		}
		if library, ids = append(library, found...), append(ids, id); len(library) > limit.Graphs {
			return nil, limit.Exceeded(limit.Graphs, "graphs")
		}
	}
	// Generators call every graph G, so a lone graph is better named for its file.
	if len(library) > 1 {
		for i, g := range library {
			g.Name = cmp.Or(g.Name, strings.Clone(ids[i]))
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

func (p *dotParser) graph() (id string, attributes dotAttributes) {
	p.accept("strict")
	if p.token.kind == "graph" {
		p.stop(errors.New("the graph is undirected; tasks need a digraph"))
	}
	p.expect("digraph")
	if p.token.kind == dotID {
		id = p.expect(dotID)
	}
	attributes = p.block(dotScope{})
	p.accept(";")
	return id, attributes
}

// block reads statements in braces, and gives the graph attributes among them.
func (p *dotParser) block(scope dotScope) dotAttributes {
	if scope.depth++; scope.depth > limit.Nesting {
		p.stop(limit.Exceeded(limit.Nesting, "levels of nesting"))
	}
	p.expect("{")
	for p.token.kind != "}" && p.token.kind != dotEnd {
		switch {
		case p.accept(";"):
		case p.accept("graph"):
			p.attributes(scope.graph.set)
		case p.accept("node"):
			p.attributes(scope.node.set)
		case p.accept("edge"):
			p.attributes(scope.edge.set)
		case p.token.kind == dotID && p.assignmentFollows():
			p.assignment(scope.graph.set)
		default:
			p.nodesAndEdges(scope)
		}
	}
	p.expect("}")
	return scope.graph
}

func (p *dotParser) assignmentFollows() bool {
	p.skipBlanks()
	return strings.HasPrefix(p.rest, "=")
}

func (p *dotParser) assignment(set func(key, value string)) {
	key := p.expect(dotID)
	p.expect("=")
	if p.token.kind == "edge" { // a keyword, but pin=edge is what people write
		p.token.kind = dotID
	}
	set(key, p.expect(dotID))
}

func (p *dotParser) attributes(set func(key, value string)) {
	for p.accept("[") {
		for p.token.kind == dotID {
			p.assignment(set)
			_ = p.accept(",") || p.accept(";")
		}
		p.expect("]")
	}
}

// nodesAndEdges reads a node, a subgraph, or a chain of them joined by arrows.
func (p *dotParser) nodesAndEdges(scope dotScope) {
	line, plain := p.token.line, p.token.kind == dotID
	ends := [][]int{p.end(scope)}
	for p.accept("->") {
		ends = append(ends, p.end(scope))
	}
	if p.token.kind == "--" {
		p.stop(errors.New("the edge -- has no direction; write ->"))
	}
	if len(ends) == 1 {
		p.attributes(func(key, value string) {
			if plain && p.spend(len(ends[0])-1) {
				for _, task := range ends[0] {
					p.nodes[task].set(key, value)
				}
			}
		})
		return
	}
	p.attributes(scope.edge.set)
	size, err := number("the edge's size", scope.edge.size)
	for i := 1; i < len(ends) && err == nil && p.spend(len(ends[i-1])*len(ends[i])); i++ {
		err = p.connect(ends[i-1], ends[i], size)
	}
	if err != nil {
		p.token.line = line
		p.stop(err)
	}
}

// spend counts work before it is done, since a short line can ask for many edges.
func (p *dotParser) spend(parts int) bool {
	if p.parts += max(parts, 0); p.parts > 3*limit.LibraryParts {
		p.stop(errLibraryTooLarge)
	} else if parts > limit.Edges {
		p.stop(limit.Exceeded(limit.Edges, "edges"))
	}
	return p.err == nil
}

func (p *dotParser) connect(parents, children []int, size float64) error {
	for _, from := range parents {
		for _, to := range children {
			added, err := p.addEdge(from, to, size)
			if err != nil {
				return err
			}
			// daggen repeats edges as a matter of course; only a second size is news.
			if !added && size != 0 && p.Edges[p.edges[[2]int{from, to}]].Data != size {
				p.src.note("repeated edges with another size, counted once at the first")
			}
		}
	}
	return nil
}

// end reads one end of an edge, a list of nodes or a subgraph, and gives its tasks.
func (p *dotParser) end(scope dotScope) []int {
	first := len(p.mentioned)
	if p.accept("subgraph") {
		p.accept(dotID)
		p.block(scope)
	} else if p.token.kind == "{" {
		p.block(scope)
	} else {
		for more := true; more; more = p.accept(",") {
			p.node(scope)
		}
	}
	return p.mentioned[first:]
}

func (p *dotParser) node(scope dotScope) {
	id := p.expect(dotID)
	for p.accept(":") { // a port
		p.expect(dotID)
	}
	task, known := p.tasks[id]
	if !known {
		var err error
		if task, err = p.addTask(strings.Clone(id), 0); err != nil {
			p.stop(err)
			return
		}
		p.nodes = append(p.nodes, scope.node)
	}
	p.mentioned = append(p.mentioned, task)
	p.spend(1)
}

// build turns the attributes into numbers.
func (g *dotGraph) build(graph dotAttributes) ([]*graphs.Graph, error) {
	hasParent, hasChild := make([]bool, len(g.Tasks)), make([]bool, len(g.Tasks))
	for _, e := range g.Edges {
		hasChild[e.From], hasParent[e.To] = true, true
	}
	mrlco, sized := false, false
	for _, a := range g.nodes {
		mrlco, sized = mrlco || a.expectSize != "", sized || a.size != ""
	}
	if !sized && len(g.nodes) > 0 {
		g.src.note("DOT graphs whose nodes have no size, so their work is 0")
	}
	if mrlco {
		g.src.format, g.src.units = "MRLCO's DOT", "bytes for both work and data"
	}
	for i, a := range g.nodes {
		if mrlco && !hasParent[i] {
			a.input = cmp.Or(a.input, a.size)
		}
		if mrlco && !hasChild[i] {
			a.output = cmp.Or(a.output, a.expectSize)
		}
		if err := g.fill(&g.Tasks[i], a); err != nil {
			return nil, fmt.Errorf("task %.80q: %w", g.Tasks[i].ID, err)
		}
	}
	weight, weightErr := number("allot_weight", graph.weight)
	deadline, deadlineErr := number("allot_deadline", graph.deadline)
	if err := cmp.Or(weightErr, deadlineErr); err != nil {
		return nil, err
	}
	g.Weight, g.Deadline = weight, deadline
	if graph.name != "" { // WriteDOT's
		g.src.format, g.src.units = "allot's DOT", unstatedUnits
		g.Name = unescape(graph.name)
		for i, t := range g.Tasks {
			g.Tasks[i].ID = unescape(t.ID)
		}
	}
	return g.finish()
}

func (g *dotGraph) fill(t *graphs.Task, a dotAttributes) error {
	work, workErr := number("size", a.size)
	input, inputErr := number("input", a.input)
	output, outputErr := number("output", a.output)
	t.Work, t.Input, t.Output = g.work(work), g.size(input), g.size(output)
	switch pin := strings.ToLower(a.pin); pin {
	case "true", "false", "yes", "no", "0", "1": // Graphviz's own pin, which fixes a position
	default:
		t.Pin = graphs.Place(strings.Clone(pin))
	}
	return cmp.Or(workErr, inputErr, outputErr)
}

// unescape undoes the Go escapes with which WriteDOT spells what DOT cannot.
func unescape(text string) string {
	if plain, err := strconv.Unquote(`"` + strings.ReplaceAll(text, `"`, `\"`) + `"`); err == nil {
		return strings.ToValidUTF8(plain, "\uFFFD")
	}
	return text
}
