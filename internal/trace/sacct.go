package trace

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// The two layouts in which Slurm's sacct prints: https://slurm.schedmd.com/sacct.html

const slurmTime = `\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d`

var (
	// piped matches one of sacct's fields beside a bar.
	piped = regexp.MustCompile(`(?m)\|(JobID|Submit|` + slurmTime + `)(\||$)|^(JobID|Submit|` + slurmTime + `)\|`)
	// ruledHeader matches a header over runs of dashes, each as wide as its column. One run may underline a title.
	ruledHeader = regexp.MustCompile(`(?m)^.*\S.*\n *--+( +-+)+ *$|\A *(Submit|Eligible|Start) *\n--+ *$`)
	// spacedRow matches a first row in which only spaces part one of sacct's times from other cells.
	spacedRow = regexp.MustCompile(`^\s*(#.*\s+)*((\S*[^\s,;|] +)+` + slurmTime + `( |\n|$)|` + slurmTime + ` +[^\s,;|])`)
	nonBlank  = regexp.MustCompile(`[^ ]+`)
)

// isParsable tells the output of sacct --parsable, which quotes nothing, from CSV.
func isParsable(top []byte) bool { return piped.Match(top) && !bytes.HasPrefix(top, []byte(`"`)) }

func (r *reader) readParsable(text []byte) error {
	r.format = "sacct"
	defer r.takeHeader()
	return r.splitLines(text, func(line string) (cells []string, _ error) {
		for cell := range strings.SplitSeq(line, "|") {
			cells = append(cells, strings.TrimSpace(cell))
		}
		return cells, nil
	})
}

func isAligned(top []byte) bool { return ruledHeader.Match(top) || spacedRow.Match(top) }

// readAligned takes a run of places that any line fills for a column. sacct pads by bytes, not by letters.
func (r *reader) readAligned(text []byte) error {
	r.format = "aligned columns"
	text = bytes.ReplaceAll(text, []byte("\uFFFD"), []byte{0xff}) // a stray byte was one byte wide
	var rule, places []byte
	if m := ruledHeader.FindIndex(text[:min(len(text), 1<<16)]); m != nil {
		_, rule, _ = bytes.Cut(text[m[0]:m[1]], []byte("\n"))
		places = slices.Clone(rule)
		text = append(bytes.Repeat([]byte("\n"), bytes.Count(text[:m[0]], []byte("\n"))), text[m[0]:]...) // titles need not line up
	}
	err := r.splitLines(text, func(line string) ([]string, error) {
		if isComment(line) || strings.Trim(line, "- ") == "" {
			return nil, nil
		}
		places = append(places, strings.Repeat(" ", max(len(line)-len(places), 0))...)
		for i := range len(line) {
			places[i] = max(places[i], line[i])
			if i < len(rule) && rule[i] == ' ' && line[i] != ' ' {
				return nil, errors.New("the row does not line up with the dashes under the header; sacct --parsable2 needs no alignment")
			}
		}
		return []string{line}, nil
	})
	spans := nonBlank.FindAllStringIndex(string(places), -1)
	if len(spans)*len(r.rows) > maxCells {
		return errTooWide
	}
	for i, at := range r.rows {
		line := at.At(0)
		r.rows[i].Cells = make([]string, len(spans))
		for c, span := range spans {
			r.rows[i].Cells[c] = strings.ToValidUTF8(strings.TrimSpace(line[min(span[0], len(line)):min(span[1], len(line))]), "\uFFFD")
		}
	}
	r.takeHeader()
	return err
}

var (
	// slurmID matches a job (7), a task of an array (7_1), those still pending (7_[2-9]) or
	// a part of a heterogeneous job (7+0), then any step (.batch, .0). A last + cuts it short.
	slurmID   = regexp.MustCompile(`^\d+(_\d*|_\[.*|\+\d+)?(\.\w*)?\+?$`)
	plainStep = regexp.MustCompile(`^\d+([_+]\d+\.\d+|([_+]\d+)?\.(batch|extern|interactive|\w*\+))$`)
	markedID  = regexp.MustCompile(plainStep.String() + `|^\d+(_\[|\+0$)`)
	// spoiltID matches an id that is missing or cut short, or made 7.0 by a spreadsheet.
	spoiltID = regexp.MustCompile(`^$|^[\d_+]+\+$|^\d+[.,]\d+$`)
	// taskRange matches 3, 3-9, and 3-9:2 for every second task.
	taskRange = regexp.MustCompile(`^(\d{1,9})(?:-(\d{1,9})(?::([1-9]\d{0,8}))?)?$`)
	// goesOn matches the state of a record that another of the same job follows.
	goesOn       = regexp.MustCompile(`^(REQUEUE|PREEMPTED|NODE_FAIL|RESIZING|REVOKED)`)
	swallowedRow = regexp.MustCompile(`(?s)` + slurmTime + `.*\n|\n.*` + slurmTime)
	stepName     = regexp.MustCompile(`^(batch|extern)$`)
)

// slurmIDColumn finds sacct's column of ids, or gives -1. Without its name, it is the one with
// the most marks of Slurm's, or else with the most different ids.
func (r *reader) slurmIDColumn() int {
	if id := r.named("JobID", "job id", "JobIDRaw"); id >= 0 {
		if _, marks := r.slurmIDs(id); marks > 0 || r.has("Submit") || r.has("Start") {
			return id
		}
		return -1
	}
	best, most, dated := -1, 0, slices.ContainsFunc(r.rows[len(r.rows)/2].Cells, isDate)
	bare, printed := r.header.Cells == nil, r.format != "CSV" && r.format != jsonLines
	for c := 0; dated && (bare || printed) && c < r.width(); c++ {
		if n, marks := r.slurmIDs(c); n+marks*sampleRows > most && (marks > 0 || bare && printed) {
			best, most = c, n+marks*sampleRows
		}
	}
	return best
}

// slurmIDs counts the different ids in a column's first cells, and in all its cells those that only Slurm has.
func (r *reader) slurmIDs(column int) (n, marks int) {
	ids, above := map[string]bool{}, ""
	for i, at := range r.rows {
		id := at.At(column)
		if i < sampleRows && slurmID.MatchString(id) {
			ids[id] = true
		}
		if strings.ContainsAny(id, "._+") && (markedID.MatchString(id) || above != "" && id == above+".0") {
			marks++
		}
		above = id
	}
	return len(ids), marks
}

// keepSlurmJobs leaves out the steps in sacct's output, and changes no other table.
func (r *reader) keepSlurmJobs() error {
	id, cluster := r.slurmIDColumn(), r.named("Cluster")
	hasSubmit := r.has("Submit") && r.form(r.named("Submit")) > number
	if id < 0 && !hasSubmit && (r.header.Cells != nil || r.format == "CSV") {
		return nil
	}
	listed, inParts := map[string]bool{}, map[string]bool{}
	job := func(at row) string { return strings.TrimSpace(at.At(cluster) + " " + strings.Split(at.At(id), "+")[0]) }
	for _, at := range r.rows {
		if slices.ContainsFunc(at.Cells, swallowedRow.MatchString) {
			return fmt.Errorf("line %d: a quote in a name swallows the rows below; sacct quotes nothing, so leave its --delimiter at |", at.Line)
		}
		listed[at.At(id)] = true
		if strings.Contains(at.At(id), "+") || slices.ContainsFunc(at.Cells, goesOn.MatchString) {
			inParts[job(at)] = true
		}
	}
	// An id that comes again at another time is another job if Slurm's ids were reset.
	r.job, r.isOneJob = job, func(job string, sameTime bool) bool { return sameTime || inParts[job] }
	r.size = func(at row) (int, error) { return pendingTasks(at.At(id)) }
	var doubt error
	r.rows = slices.DeleteFunc(r.rows, func(at row) bool {
		parent, _, dotted := strings.Cut(at.At(id), ".")
		spoilt := spoiltID.MatchString(at.At(id))
		if dotted && listed[parent] || plainStep.MatchString(at.At(id)) || spoilt && id >= 0 && slices.ContainsFunc(at.Cells, stepName.MatchString) {
			return true
		}
		if spoilt && doubt == nil && !r.keeps(allRows) && slices.ContainsFunc(at.Cells, isDate) {
			doubt = fmt.Errorf("line %d may be a step of a job, as its JobID is missing, cut short or changed; "+
				"ask for sacct -X -P -o JobID,Submit, or set arrivals.rows=all if there are no steps", at.Line)
		}
		return false
	})
	return doubt
}

// pendingTasks counts the jobs in an id such as 7_[1,3-9:2%4], where %4 only limits how many run at once.
func pendingTasks(id string) (n int, _ error) {
	_, list, isArray := strings.Cut(id, "_[")
	if !isArray {
		return 1, nil
	}
	end := strings.IndexAny(list, "%]")
	for part := range strings.SplitSeq(list[:max(end, 0)], ",") {
		m := taskRange.FindStringSubmatch(part)
		if m == nil {
			return 0, fmt.Errorf("the tasks of the array %.80q are cut short; ask for them whole, as in SLURM_BITSTR_LEN=0 sacct -X -P", id)
		}
		n += max(integer(m[2])-integer(m[1]), 0)/max(integer(m[3]), 1) + 1
	}
	return n, nil
}
