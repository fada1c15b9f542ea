package format

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/allot-rl/allot/internal/datafile"
)

var (
	tgffStart    = regexp.MustCompile(`^(\s*#.*\n)*\s*@\w`)
	tgffItemLine = regexp.MustCompile(`(?im)^[ \t]*(TASK[ \t]+\S+[ \t]+TYPE[ \t]+\d|ARC[ \t]+\S+[ \t]+FROM[ \t]+\S+[ \t]+TO[ \t])`)
	tgffHeading  = regexp.MustCompile(`^\s*@([^\s{]+)\s*([^\s{]*)`)
)

func isTGFF(text []byte) bool {
	return tgffStart.Match(text[:min(len(text), datafile.MaxLineBytes)]) && tgffItemLine.Match(text)
}

// tgffBlock is "@LABEL 0 { … }". It is a graph if it has tasks, and otherwise a table.
type tgffBlock struct {
	label, number  string
	line           int
	tasks, arcs    []tgffItem
	columns        []string              // from the comment that starts with "type"
	byType         map[string]attributes // each type's first valid row
	taken, takenAs string                // the one column that counts, if any, and the name that it stands for
	otherLine      int                   // the first that is neither an item nor a row of types
}

// tgffItem is a task, or an arc from one task to another.
type tgffItem struct {
	line           int
	name, from, to string
	own            attributes // the type, and the pairs that follow it
}

func (b *tgffBlock) String() string {
	return strings.TrimSpace(fmt.Sprintf("@%.40s %.20s", b.label, b.number))
}

// tgffParser gathers the blocks of a file, line by line.
type tgffParser struct {
	graphs, tables []*tgffBlock
	latest         *tgffBlock // of the latest @ line, which may have no braces
	headless       *tgffBlock // the first that is labelled for arcs, and has figures but no column of types
	open           bool
}

func (p *tgffParser) parse(text []byte) error {
	if err := datafile.CheckLines(text); err != nil {
		return err
	}
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if err := p.take(number, string(line)); err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
	}
	if p.open {
		return fmt.Errorf("line %d: %s is never closed; is the file cut short?", p.latest.line, p.latest)
	}
	return nil
}

// take passes over the text that note_write puts between blocks.
func (p *tgffParser) take(number int, whole string) error {
	line, comment, _ := strings.Cut(whole, "#")
	line, _, closes := strings.Cut(line, "}")
	before, after, opens := strings.Cut(line, "{")
	switch heading := tgffHeading.FindStringSubmatch(line); {
	case number > 2*datafile.MaxLibraryParts:
		return errLibraryTooLarge
	case heading != nil && p.open:
		return fmt.Errorf("%s, from line %d, is not closed", p.latest, p.latest.line)
	case heading != nil && strings.TrimSpace(after) != "":
		return errors.New("start a new line after {")
	case heading != nil:
		p.latest, p.open = &tgffBlock{label: heading[1], number: heading[2], line: number, byType: make(map[string]attributes)}, opens
	case p.open:
		if err := p.latest.take(number, strings.Fields(line), strings.Fields(comment)); err != nil {
			return err
		}
	case tgffItemLine.MatchString(line):
		return fmt.Errorf("%.60q stands outside the braces of any graph", strings.TrimSpace(line))
	default:
		p.open = opens && p.latest != nil && strings.TrimSpace(before+after) == ""
	}
	if b := p.latest; p.open && closes {
		if b.tasks != nil || b.arcs != nil {
			p.graphs = append(p.graphs, b)
		} else if len(b.byType) > 0 {
			p.tables = append(p.tables, b)
		} else if b.otherLine > 0 && tgffArcLabel.MatchString(b.label) {
			p.headless = cmp.Or(p.headless, b)
		}
		p.latest, p.open = nil, false
	}
	if max(len(p.graphs), len(p.tables)) > datafile.MaxGraphs {
		return datafile.Exceeded(datafile.MaxGraphs, "graphs or tables")
	}
	return nil
}

func (b *tgffBlock) take(number int, fields, comment []string) error {
	is := func(i int, keyword string) bool { return i < len(fields) && strings.EqualFold(fields[i], keyword) }
	switch {
	case len(fields) == 0:
		if b.columns == nil && len(comment) > 1 && strings.HasSuffix(fold(comment[0]), "type") {
			b.columns = append([]string{"type"}, comment[1:]...)
		}
	case is(0, "TASK") && is(2, "TYPE") && len(fields) > 3:
		b.tasks = append(b.tasks, tgffItem{line: number, name: fields[1], own: pairs(fields[2:])})
	case is(0, "ARC") && is(2, "FROM") && is(4, "TO") && is(6, "TYPE") && len(fields) > 7:
		b.arcs = append(b.arcs, tgffItem{line: number, from: fields[3], to: fields[5], own: pairs(fields[6:])})
	case is(0, "PERIOD"), is(0, "APERIODIC"), is(0, "HARD_DEADLINE"), is(0, "SOFT_DEADLINE"):
	case b.columns == nil && strings.EqualFold(b.label, "COMMUN_QUANT") && len(fields) == 2 && isCount(fields[0]):
		b.columns = []string{"type", "quantity"} // E3S has no header here
		return b.addRow(fields)
	case b.columns == nil || b.tasks != nil: // a figure of the table as a whole, such as its price
		b.otherLine = cmp.Or(b.otherLine, number)
	default:
		return b.addRow(fields)
	}
	if len(b.tasks) > datafile.MaxTasks {
		return datafile.Exceeded(datafile.MaxTasks, "tasks")
	}
	return checkAttributes(len(fields) / 2)
}

func (b *tgffBlock) addRow(cells []string) error {
	if len(cells) != len(b.columns) {
		return fmt.Errorf("%s has %d columns, but the row has %d", b, len(b.columns), len(cells))
	}
	var row attributes
	for i, column := range b.columns {
		row = append(row, attribute{column, cells[i]})
	}
	if b.byType[cells[0]] == nil && row.get("valid") != "0" {
		b.byType[cells[0]] = row
	}
	return checkAttributes(len(row))
}

// pairs reads "TYPE 3 exec_time 12", as task_attrib writes it.
func pairs(fields []string) (as attributes) {
	for i := 0; i+1 < len(fields); i += 2 {
		as = append(as, attribute{fields[i], fields[i+1]})
	}
	return as
}
