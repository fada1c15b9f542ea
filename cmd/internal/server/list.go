package server

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// listing asks for a page of jobs.
type listing struct {
	states []jobState
	after  int // the number of the last job of the page before
	limit  int
}

type page struct {
	Jobs []jobView `json:"jobs"`
	Next string    `json:"next,omitempty"`
}

func readListing(r *http.Request) (listing, error) {
	query, err := readQuery(r, "state", "limit", "after")
	if err != nil {
		return listing{}, err
	}
	l := listing{states: jobStates}
	if query.Has("state") {
		l.states = nil
		for name := range strings.SplitSeq(strings.Join(query["state"], ","), ",") {
			if !slices.Contains(jobStates, jobState(name)) {
				return l, badRequest("there is no state %.80q; there are %q", name, jobStates)
			}
			if !slices.Contains(l.states, jobState(name)) {
				l.states = append(l.states, jobState(name))
			}
		}
	}
	l.limit, err = readWhole(query, "limit", defaultPage, 1, maxPage, fmt.Sprint("a whole number from 1 to ", maxPage))
	if err != nil {
		return l, err
	}
	if query.Get("after") == "" {
		query.Del("after")
	}
	l.after, err = readWhole(query, "after", -1, 0, math.MaxInt, `the "next" of the page before`)
	return l, err
}

// list gives jobs in the order of submission, without their plans.
func (a *allocator) list(l listing) page {
	candidates := maps.Values(a.live)
	if slices.ContainsFunc(l.states, jobState.ended) {
		candidates = maps.Values(a.byID)
	}
	// It keeps one job more than the page takes, to know whether another page follows.
	var first []*job
	before := a.nextNumber
	trim := func() {
		slices.SortFunc(first, func(x, y *job) int { return cmp.Compare(x.Number, y.Number) })
		if len(first) > l.limit {
			first, before = first[:l.limit+1], first[l.limit].Number
		}
	}
	for j := range candidates {
		if j.Number > l.after && j.Number < before && slices.Contains(l.states, j.State) {
			first = append(first, j)
			if len(first) > 2*l.limit+1 {
				trim()
			}
		}
	}
	trim()
	p := page{Jobs: []jobView{}}
	if len(first) > l.limit {
		first, p.Next = first[:l.limit], strconv.Itoa(first[l.limit-1].Number)
	}
	for _, j := range first {
		view := j.view(a.now)
		view.Plan = nil
		p.Jobs = append(p.Jobs, view)
	}
	return p
}
