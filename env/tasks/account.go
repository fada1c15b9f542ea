package tasks

import (
	"slices"

	"github.com/allot-rl/allot/env"
)

// Account says what a user took of all that it shared with others, and where they held it up. A
// chain is the uses of one core, link or radio that followed each other without a gap. Had one of
// them been shorter, every later wait on that chain would have been shorter by as much.
type Account struct {
	env.Outcome
	Uses   []Use
	Delays []Delay
}

// Use is a time for which the choice of a task's place kept something busy.
type Use struct {
	Task       int // by its index in the graph
	Of         Shared
	Chain      int
	Start, End float64
}

// Shared is a kind of thing that users compete for.
type Shared int

// The last two are shared only on lasting devices.
const (
	SiteCores Shared = iota
	Uplink
	Downlink
	Radio
	DeviceCores
	SharedKinds = iota
)

// Delay is a wait on the user's critical path. A chain has at most one of each user, its last.
type Delay struct {
	Chain int
	Until float64
}

// Audit makes the environment keep accounts, from the next Reset on.
func (e *Env) Audit() { e.m.auditing = true }

// Accounts are those of the users of [Env.Ended]. They are reused.
func (e *Env) Accounts() []Account { return e.m.accounts }

// story is what the accounts must know of an op.
type story struct {
	cause       int32 // the op of its job whose end it waited for last, or -1
	held, radio holding
}

// holding is how an op came by a resource. Its chain is 0 if it took none.
type holding struct {
	chain      int
	asked, got float64
}

// handover is the last time that a resource was given back.
type handover struct {
	at          float64
	chain, user int
	op          int32
}

// take notes that an op gets a resource.
func (m *simulator) take(o *op, r *resource, isRadio bool) {
	s := &o.job.stories[o.number]
	h, asked := &s.held, later(o.ready, s.radio.got)
	if isRadio {
		h, asked = &s.radio, o.ready
	}
	*h = holding{r.freed.chain, asked, m.now}
	waited, own := m.now > asked, r.freed.chain != 0 && r.freed.user == o.job.user.ID
	switch {
	case waited && own && (isRadio || o.place == Device):
		s.cause = r.freed.op
	case !waited && !(own && r.freed.at == m.now):
		m.chains++
		h.chain = m.chains
	}
}

// give notes that an op is done with a resource.
func (m *simulator) give(o *op, r *resource, h *holding) {
	r.freed = handover{m.now, h.chain, o.job.user.ID, o.number}
}

// account closes that of a user who has ended.
func (m *simulator) account(j *job, out *env.Outcome) {
	m.accounts = slices.Grow(m.accounts, 1)[:len(m.accounts)+1]
	a := &m.accounts[len(m.accounts)-1]
	a.Outcome, a.Uses, a.Delays = *out, a.Uses[:0], a.Delays[:0]
	_, lasting := j.user.Device()
	for i := range j.ops {
		o, s := &j.ops[i], &j.stories[i]
		if s.held.chain == 0 || j.chooser(o) == outside {
			continue
		}
		task := j.nodes[j.chooser(o)].index
		if lasting || o.place != Device {
			a.Uses = append(a.Uses, Use{task, m.kindOf(o), s.held.chain, s.held.got, o.end})
		}
		if lasting && s.radio.chain != 0 {
			a.Uses = append(a.Uses, Use{task, Radio, s.radio.chain, s.radio.got, o.end})
		}
	}
	for i := j.last; i >= 0; i = j.stories[i].cause {
		if lasting || j.ops[i].place != Device {
			a.addDelay(j.stories[i].held)
		}
		if lasting {
			a.addDelay(j.stories[i].radio)
		}
	}
}

func (a *Account) addDelay(h holding) {
	if h.got > h.asked && !slices.ContainsFunc(a.Delays, func(d Delay) bool { return d.Chain == h.chain }) {
		a.Delays = append(a.Delays, Delay{h.chain, h.got})
	}
}

func (m *simulator) kindOf(o *op) Shared {
	switch {
	case o.place == Device:
		return DeviceCores
	case o.isTask:
		return SiteCores
	case m.isUpload(o):
		return Uplink
	}
	return Downlink
}

// chooser is the task whose choice of place made an op what it is, or outside if none had a choice.
func (j *job) chooser(o *op) int {
	ends := [...]int{int(o.number), outside}
	if !o.isTask {
		ends = [...]int{o.arc().to, o.arc().from}
	}
	for _, v := range ends {
		if v != outside && j.nodes[v].places.len() > 1 {
			return v
		}
	}
	return outside
}
