package trace

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/allot-rl/allot/internal/datafile"
)

// arrival is a time in seconds, and the index of its row.
type arrival struct {
	time float64
	row  int
}

func byTime(a, b arrival) int { return cmp.Or(cmp.Compare(a.time, b.time), a.row-b.row) }

// oncePerJob sorts the rows and keeps each job's earliest. Unless the format or the
// setting says that this is right, repeated tells of the first job with two rows.
func (r *reader) oncePerJob() (all []arrival, repeated string) {
	all = make([]arrival, len(r.seconds))
	for i, time := range r.seconds {
		all[i] = arrival{time, i}
	}
	slices.SortFunc(all, byTime)
	if r.job == nil || r.keeps(allRows) {
		return all, ""
	}
	earliest, settled := map[string]arrival{}, r.keeps(firstRow)
	all = slices.DeleteFunc(all, func(a arrival) bool {
		job := r.job(r.rows[a.row])
		first, seen := earliest[job]
		if !seen && job != "" {
			earliest[job] = a
		} else if seen && !settled && repeated == "" && (r.isOneJob == nil || !r.isOneJob(job, a.time == first.time)) {
			repeated = fmt.Sprintf("lines %d and %d are both of the job %.60q", r.rows[first.row].Line, r.rows[a.row].Line, job)
		}
		return seen
	})
	return all, repeated
}

// inLibrary leaves out those of a file's own jobs that the library lacks. If it lacks all, only the times are kept.
func (r *reader) inLibrary(all []arrival) []arrival {
	if r.graphColumn == "" || r.Library == nil {
		return all
	}
	library := slices.Sorted(slices.Values(r.Library))
	isMissing := func(a arrival) bool {
		_, found := slices.BinarySearch(library, r.rows[a.row].At(r.graph))
		return !found
	}
	switch known := slices.DeleteFunc(slices.Clone(all), isMissing); {
	case len(known) == 0 && r.GraphColumn == "":
		r.warn("none of its jobs is in the library, so only their times are replayed; to replay the jobs, give the same file as graphs")
		r.graph = -1
	case len(known) > 0 && len(known) < len(all):
		first := r.rows[all[slices.IndexFunc(all, isMissing)].row].At(r.graph)
		r.warn("jobs left out of the trace, as the library has no graph for them: %d (the first is %.80q)", len(all)-len(known), first)
		return known
	}
	return all
}

// multiply gives each row as many arrivals as it stands for. Those of a count fall within the shortest
// step between two rows, and at random as Poisson arrivals do: even spacing would hide queues.
func (r *reader) multiply(rows []arrival) (all []arrival, _ error) {
	if r.size == nil {
		return rows, nil
	}
	step, rng := 0.0, rand.New(rand.NewPCG(1, 1))
	for i, a := range rows {
		if gap := a.time - rows[max(i-1, 0)].time; r.count >= 0 && gap > 0 && (step == 0 || gap < step) {
			step = gap
		}
	}
	for _, a := range rows {
		size, err := r.size(r.rows[a.row])
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", r.rows[a.row].Line, err)
		} else if len(all)+size > datafile.MaxArrivals {
			return nil, errTooMany
		}
		for range size {
			all = append(all, arrival{a.time + float64(rng.Float64()*step), a.row})
		}
	}
	slices.SortFunc(all, byTime)
	return all, nil
}

func (r *reader) countIn(at row) (int, error) {
	n, ok := r.parseNumber(at.At(r.count))
	if !ok || n < 0 || n != math.Trunc(n) {
		return 0, fmt.Errorf("the count is %.60q, but must be a whole number from 0, in digits alone", at.At(r.count))
	}
	return int(min(n, datafile.MaxArrivals+1)), nil
}

// trace gives the arrivals of the rows their graphs and kinds.
func (r *reader) trace(rows []arrival) (*Trace, error) {
	all, err := r.multiply(r.inLibrary(rows))
	if len(all) == 0 {
		return nil, cmp.Or(err, errNoArrivals)
	}
	t := &Trace{Format: r.format, Column: r.name(r.time), Unit: cmp.Or(r.unit, "s"), UnitAssumed: r.unit == ""}
	t.First, t.Last = r.texts[all[0].row], r.texts[all[len(all)-1].row]
	if r.date >= 0 {
		t.Column = r.name(r.date) + " + " + t.Column
	}
	for _, a := range all {
		t.Times = append(t.Times, a.time-all[0].time)
		at := r.rows[a.row]
		graph := datafile.FromCell(at.At(r.graph))
		err := datafile.CheckName(graph)
		if r.graph >= 0 && graph == "" {
			err = fmt.Errorf("the column %q is empty", r.name(r.graph))
		} else if r.job != nil {
			err = cmp.Or(err, datafile.CheckName(r.job(at)))
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", at.Line, err)
		} else if r.graph >= 0 {
			t.Graphs = append(t.Graphs, strings.Clone(graph)) // or it would keep its whole line in memory
		}
	}
	t.Kinds, err = r.kinds(all)
	return t, err
}
