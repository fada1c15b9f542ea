package main

import (
	"cmp"
	"math"
	"slices"

	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/graphs/plan"
)

// This file tries every placement with three plain critical-path list
// schedulers. It shares no code with the planner.

const (
	onDevice = iota
	onEdge
	up
	down
)

// A job is a task or a transfer of one placement.
type job struct {
	resource      int
	length, level float64 // level is the longest path from its start
	after         []int
}

type span struct{ start, end float64 }

func freeTasks(g *graphs.Graph) []int {
	var free []int
	for i, t := range g.Tasks {
		if t.Pin == graphs.Anywhere {
			free = append(free, i)
		}
	}
	return free
}

// bruteForce returns the least run time, and the least last use of the grant with it.
func bruteForce(g *graphs.Graph, pf plan.Platform, cores, bandwidth int) (run, lastUse float64) {
	order, _ := g.Order() // the graph has been planned, so it has one
	free, place := freeTasks(g), make([]int, len(g.Tasks))
	for i, t := range g.Tasks {
		if t.Pin == graphs.OnEdge {
			place[i] = onEdge
		}
	}
	run = math.Inf(1)
	for mask := range 1 << len(free) {
		for bit, i := range free {
			place[i] = mask >> bit & 1
		}
		jobs := jobsOf(g, order, place, pf, bandwidth)
		if slices.ContainsFunc(jobs, func(j job) bool { return above(j.level, run) }) {
			continue
		}
		units := [4]int{cmp.Or(pf.DeviceCores, len(jobs)), cores, 1, 1}
		if pf.Link == "parallel" {
			units[up], units[down] = len(jobs), len(jobs)
		}
		for _, rule := range []rule{appendByLevel, insertByLevel, neverIdle} {
			if r, u := schedule(jobs, units, rule); above(run, r) || !above(r, run) && u < lastUse {
				run, lastUse = r, u
			}
		}
	}
	return run, lastUse
}

func jobsOf(g *graphs.Graph, order, place []int, pf plan.Platform, bandwidth int) []job {
	var jobs []job
	add := func(resource int, length float64, after ...int) int {
		jobs = append(jobs, job{resource, length, length, after})
		return len(jobs) - 1
	}
	speed := float64(bandwidth) * pf.LinkSpeed
	jobOf := make([]int, len(g.Tasks))
	for _, i := range order {
		t, remote := g.Tasks[i], place[i] == onEdge
		var after []int
		if remote && t.Input > 0 {
			after = append(after, add(up, t.Input/speed))
		}
		for _, e := range g.Edges {
			if e.To == i && e.Data > 0 && place[e.From] != place[i] {
				after = append(after, add(up+place[e.From], e.Data/speed, jobOf[e.From]))
			} else if e.To == i {
				after = append(after, jobOf[e.From])
			}
		}
		jobOf[i] = add(place[i], t.Work/[]float64{pf.DeviceSpeed, pf.EdgeSpeed}[place[i]], after...)
		if remote && t.Output > 0 {
			add(down, t.Output/speed, jobOf[i])
		}
	}
	for i := len(jobs) - 1; i >= 0; i-- {
		for _, k := range jobs[i].after {
			jobs[k].level = max(jobs[k].level, jobs[k].length+jobs[i].level)
		}
	}
	return jobs
}

// A rule says which job is next, and whether it may use a gap.
type rule int

const (
	appendByLevel rule = iota
	insertByLevel
	neverIdle // the job that can start first, and among those the highest level
)

func schedule(jobs []job, units [4]int, how rule) (run, lastUse float64) {
	var booked [4][][]span
	for r := range booked {
		booked[r] = make([][]span, units[r])
	}
	end := slices.Repeat([]float64{math.Inf(1)}, len(jobs))
	for range jobs {
		next, unit, start := -1, 0, 0.0
		for i, j := range jobs {
			ready := 0.0
			for _, k := range j.after {
				ready = max(ready, end[k])
			}
			if !math.IsInf(end[i], 1) || math.IsInf(ready, 1) {
				continue
			}
			u, t := firstSlot(booked[j.resource], ready, j.length, how == insertByLevel)
			if next < 0 || how == neverIdle && t < start || (how != neverIdle || t == start) && j.level > jobs[next].level {
				next, unit, start = i, u, t
			}
		}
		j := jobs[next]
		end[next] = start + j.length
		line := append(booked[j.resource][unit], span{start, end[next]})
		slices.SortFunc(line, func(a, b span) int { return cmp.Compare(a.start+a.end, b.start+b.end) })
		booked[j.resource][unit] = line
		run = max(run, end[next])
		if j.resource != onDevice {
			lastUse = max(lastUse, end[next])
		}
	}
	return run, lastUse
}

func firstSlot(lines [][]span, ready, length float64, useGaps bool) (unit int, start float64) {
	start = math.Inf(1)
	for u, line := range lines {
		t := ready
		for _, s := range line {
			if useGaps && t+length <= s.start {
				break
			}
			t = max(t, s.end)
		}
		if t < start {
			unit, start = u, t
		}
		if start == ready {
			break
		}
	}
	return unit, start
}

func above(a, b float64) bool { return a > b*(1+1e-9) }
