package format

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/allot-rl/allot/graphs"
)

var (
	// Labels are the author's choice, so they decide only what nothing else does.
	tgffArcLabel       = regexp.MustCompile(`(?i)^(COMM(UN.*)?|TRANS(FER|MI.*)?|ARCS?|EDGES?|LINKS?|BUS)(_|$)`)
	tgffProcessorLabel = regexp.MustCompile(`(?i)^(PE|PROC|CORE|CPU|COMP)`)
	tgffProcessorName  = regexp.MustCompile(`(?i)^(p|pe|proc|processor|core|cpu|node)?_?\d+$`)

	tgffWork = quantity{noun: "work", sure: slices.Concat(workNames, []string{"time"}), vague: []string{"cost", "weight"}}
	tgffData = quantity{noun: "data", sure: slices.Concat(dataNames, []string{"size"}), vague: slices.Concat(tgffWork.sure, tgffWork.vague)}
)

// readTGFF reads what Task Graphs For Free writes (Dick, Rhodes and Wolf 1998),
// and the E3S benchmarks. Tasks and arcs have types, and tables give each type's figures.
func readTGFF(text []byte, src *source) ([]*graphs.Graph, error) {
	src.format, src.units = "TGFF", "the units of its tables"
	var p tgffParser
	if err := p.parse(text); err != nil {
		return nil, err
	}
	var tasks, arcs []tgffItem
	for _, block := range p.graphs {
		tasks, arcs = append(tasks, block.tasks...), append(arcs, block.arcs...)
	}
	if tasks == nil {
		return nil, errors.New("no TGFF tasks found")
	}
	tasks, arcs = typesOf(tasks), typesOf(arcs)
	ofTasks, ofArcs, unclear := sortTables(p.tables, tasks, arcs)
	work, workErr := tableFor(tasks, tgffWork, src.WorkAttribute, ofTasks, p.tables)
	data, dataErr := tableFor(arcs, tgffData, src.DataAttribute, ofArcs, p.tables)
	if err := cmp.Or(workErr, dataErr); err != nil {
		return nil, err
	}
	if unclear != nil && (work == nil && src.WorkAttribute == "" || data == nil && src.DataAttribute == "") {
		return nil, fmt.Errorf("line %d: %s may be the table of the tasks or of the arcs; set work_attribute and data_attribute, each to LABEL.COLUMN or to none", unclear[0].line, unclear[0])
	}
	if work != nil && len(ofTasks) > 1 && src.WorkAttribute == "" {
		src.note("TGFF files with several processors, of which " + work.String() + " gives the work")
	}
	if data == nil && len(arcs) > 0 && src.DataAttribute == "" {
		if b := p.headless; b != nil {
			return nil, fmt.Errorf("line %d: %s may hold the arcs' data; name its columns in a line such as \"# type quantity\", or set data_attribute=none", b.line, b)
		}
		src.note("TGFF files without a table of arcs, whose edges carry no data")
	}

	var library []*graphs.Graph
	for i, block := range p.graphs {
		found, err := block.graph(src, work, data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", block, err)
		}
		if len(p.graphs) > 1 {
			found[0].Name = src.stem() + "-" + cmp.Or(block.number, strconv.Itoa(i))
		}
		library = append(library, found...)
	}
	return library, nil
}

// graph takes the figures from the tables of work and data, or from the items' own lines for nil.
func (b *tgffBlock) graph(src *source, work, data *tgffBlock) ([]*graphs.Graph, error) {
	if b.otherLine > 0 {
		return nil, fmt.Errorf("line %d: expected TASK name TYPE number, ARC name FROM task TO task TYPE number, PERIOD or a deadline", b.otherLine)
	}
	g := newAttributed(src)
	for _, t := range b.tasks {
		if err := g.addNode(t.name, work.attributesOf(t)); err != nil {
			return nil, fmt.Errorf("line %d: %w", t.line, err)
		}
	}
	for _, arc := range b.arcs {
		if err := g.linkArrow(arc.from, arc.to, strconv.Itoa(arc.line), data.attributesOf(arc)); err != nil {
			return nil, fmt.Errorf("line %d: %w", arc.line, err)
		}
	}
	return g.build(tgffWork, tgffData, nil)
}

func (b *tgffBlock) attributesOf(item tgffItem) attributes {
	if b == nil {
		return item.own
	}
	row := b.byType[item.own.get("type")]
	if b.taken != "" {
		return attributes{{b.takenAs, row.get(b.taken)}}
	}
	return row
}

// typesOf gives one item of each type, so that a table is given up within its own length.
func typesOf(items []tgffItem) []tgffItem {
	seen := make(map[string]bool)
	return slices.DeleteFunc(slices.Clone(items), func(item tgffItem) bool {
		repeated := seen[item.own.get("type")]
		seen[item.own.get("type")] = true
		return repeated
	})
}

// lacks gives the first of the items for whose type the table has no valid row, or -1.
func (b *tgffBlock) lacks(items []tgffItem) int {
	return slices.IndexFunc(items, func(item tgffItem) bool { return b.attributesOf(item) == nil })
}

func (b *tgffBlock) hasColumn(names ...string) bool {
	return slices.ContainsFunc(b.columns, func(column string) bool { return slices.Contains(names, fold(column)) })
}

func (b *tgffBlock) isVersioned() bool { return b.hasColumn("version") }

func (b *tgffBlock) holdsOnlyData() bool {
	return b.hasColumn(tgffData.sure...) && !b.hasColumn(tgffWork.sure...)
}

// arcRank is lowest for the likeliest table of arcs. Versions speak of tasks, and an unknown column may be anything.
func (b *tgffBlock) arcRank() int {
	if b.isVersioned() {
		return 2
	} else if !b.holdsOnlyData() && !b.hasColumn(tgffData.vague...) {
		return 1
	}
	return 0
}

// sortTables tells the tables of tasks from those of arcs. An unclear table may be either.
func sortTables(tables []*tgffBlock, tasks, arcs []tgffItem) (ofTasks, ofArcs, unclear []*tgffBlock) {
	// Quantities come first, as other tables of arcs may hold the times on one link.
	ofArcs = slices.DeleteFunc(slices.Clone(tables), func(t *tgffBlock) bool { return !t.holdsOnlyData() })
	tables = slices.DeleteFunc(slices.Clone(tables), (*tgffBlock).holdsOnlyData)
	// The generator gives the tables of tasks a version column, but some write those of arcs as such too.
	unversioned := slices.DeleteFunc(slices.Clone(tables), (*tgffBlock).isVersioned)
	oneLabel := !slices.ContainsFunc(tables, func(t *tgffBlock) bool { return t.label != tables[0].label })
	versionTells := len(unversioned) < len(tables) && (oneLabel || len(unversioned) > 0)
	for _, t := range tables {
		fitsTasks, fitsArcs := t.lacks(tasks) < 0, t.lacks(arcs) < 0
		switch {
		case versionTells && t.isVersioned():
			ofTasks = append(ofTasks, t)
		case versionTells, fitsArcs && (tgffArcLabel.MatchString(t.label) || !fitsTasks && !t.isVersioned() && len(arcs) > 0):
			ofArcs = append(ofArcs, t)
		case tgffProcessorLabel.MatchString(t.label), len(arcs) == 0, fitsTasks && (!fitsArcs || t.isVersioned() && t.hasColumn(tgffWork.sure...)):
			ofTasks = append(ofTasks, t)
		default:
			unclear = append(unclear, t)
		}
	}
	slices.SortStableFunc(ofArcs, func(a, b *tgffBlock) int { return a.arcRank() - b.arcRank() })
	switch {
	case ofTasks == nil && slices.ContainsFunc(tasks[0].own, named(tgffWork.sure...)):
		return nil, append(ofArcs, unclear...), nil
	case ofTasks == nil && len(ofArcs) > 0:
		return unclear, ofArcs, nil
	}
	return ofTasks, ofArcs, unclear
}

// tableFor gives the first of the likely tables that has a valid row for each type, since not
// every processor can run every task. It gives nil if the items' own lines have their
// figures, or no table does. A chosen column may be that of any table.
func tableFor(types []tgffItem, q quantity, chosen string, likely, all []*tgffBlock) (*tgffBlock, error) {
	own := named(q.sure...)
	if chosen != "" {
		own = named(fold(chosen))
		likely = slices.DeleteFunc(slices.Concat(likely, all), func(t *tgffBlock) bool { return t.column(q, chosen) == "" })
	}
	if len(types) == 0 || chosen == "none" || slices.ContainsFunc(types[0].own, own) {
		return nil, nil
	}
	if chosen != "" && len(likely) == 0 {
		return nil, fmt.Errorf("no table has the column %.80q; name it as COLUMN, LABEL.COLUMN or LABEL.NUMBER.COLUMN", chosen)
	}
	var err error
	for _, table := range likely {
		missing := table.lacks(types)
		if missing < 0 {
			found := *table // the same table may give both work and data
			found.taken, found.takenAs = table.column(q, chosen), cmp.Or(chosen, q.sure[0])
			return &found, nil
		}
		item := types[missing]
		err = cmp.Or(err, fmt.Errorf("line %d: %s has no valid row for TYPE %.20s, and no other table has all the types", item.line, table, item.own.get("type")))
	}
	return nil, err
}

// column gives the column to take where the usual names do not tell it, or "".
func (b *tgffBlock) column(q quantity, chosen string) string {
	figures := slices.DeleteFunc(slices.Clone(b.columns), func(c string) bool { return slices.Contains([]string{"type", "version", "valid"}, fold(c)) })
	column := strings.TrimPrefix(strings.TrimPrefix(chosen, b.label+"."+b.number+"."), b.label+".")
	switch {
	case slices.Contains(figures, column):
		return column
	case chosen != "", len(figures) == 0, b.hasColumn(q.sure...):
	case len(figures) == 1 && q.noun == "data":
		return figures[0]
	case tgffProcessorName.MatchString(figures[0]), slices.Contains(q.sure, fold(b.label)):
		return figures[0] // there is one for each processor
	}
	return ""
}
