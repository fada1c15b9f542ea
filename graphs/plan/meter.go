package plan

import "sync"

// A meter counts finished cells for Planner.Progress.
type meter struct {
	mu                 sync.Mutex
	report             func(done, total int)
	done, shown, total int
}

func (p Planner) newMeter(graphs int) *meter {
	m := &meter{report: p.Progress, total: graphs * p.MaxCores * p.MaxBandwidth}
	if m.report == nil {
		m.report = func(int, int) {}
	}
	return m
}

func (m *meter) step() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.done++
	m.shown = m.done
	m.report(m.done, m.total)
}

// skip counts cells that came from the cache.
func (m *meter) skip(cells int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.done += cells
}

// finish completes a report that was begun, if the last cells came from the cache.
func (m *meter) finish() {
	if m.shown > 0 && m.shown < m.total {
		m.report(m.total, m.total)
	}
}
