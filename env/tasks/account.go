package tasks

import (
	"slices"

	"github.com/allot-rl/allot/env"
)

// Account is what a user took of the cores and links that it shared with others, and where they held it up.
type Account struct {
	env.Outcome
	Uses   []Use
	Delays []Delay
}

// Use is a time for which a choice of place kept a core, a link or a radio busy.
type Use struct {
	Task       int // whose choice it was, by its index in the graph
	Kind       int // below UseKinds: cores, uplink, downlink, radio
	Chain      int
	Resource   int
	Share      float64
	Start, End float64
}

// UseKinds is the number of kinds of use.
const UseKinds = 4

// Delay is a wait on the user's critical path, which every earlier use of that chain made longer.
type Delay struct {
	Chain       int
	Resource    int
	From, Until float64
}

// Audit makes the environment keep accounts, from the next Reset on.
func (e *Env) Audit() { e.m.auditing = true }

// Accounts are those of the users of [Env.Ended]. They are reused.
func (e *Env) Accounts() []Account { return e.m.accounts }

// history of an op.
type story struct {
	cause       int32 // the op of its job whose end it waited for last, or -1
	held, radio holding
}

type holding struct {
	chain             int
	since, asked, got float64
}

// take notes that an op gets a resource.
func (m *simulator) take(o *op, r *resource, isRadio bool) {
	j := o.job
	s := &j.stories[o.number]
	h := &s.held
	h.asked = later(o.ready, s.radio.got)
	if isRadio {
		h = &s.radio
		h.asked = o.ready
	}
	h.got, h.since = m.now, r.busySince
	if h.got == h.asked {
		m.chains++
		h.chain = m.chains
		return
	}
	h.chain = r.freedChain
	if (isRadio || o.place == Device) && r.freedBy == j.user.ID {
		s.cause = r.freedOp
	}
}

func (m *simulator) give(o *op, r *resource, h *holding) {
	r.freedChain, r.freedBy, r.freedOp = h.chain, o.job.user.ID, o.number
}

func (m *simulator) account(j *job, out *env.Outcome) {
	m.accounts = slices.Grow(m.accounts, 1)[:len(m.accounts)+1]
	a := &m.accounts[len(m.accounts)-1]
	a.Outcome, a.Uses, a.Delays = *out, a.Uses[:0], a.Delays[:0]
	device, lasting := j.user.Device()
	ids := func(o *op) (kind, resource, radio int) {
		switch {
		case o.isTask:
		case m.isUpload(o):
			kind = 1
		default:
			kind = 2
		}
		radio = 3*(len(m.places)+device) + kind
		if o.place == Device {
			return kind, radio, radio
		}
		return kind, 3*int(o.place) + kind, radio
	}
	for i := range j.ops {
		o, s := &j.ops[i], &j.stories[i]
		if s.held.chain == 0 {
			continue
		}
		task := j.chooser(o)
		if task == outside {
			continue
		}
		kind, resource, radio := ids(o)
		if lasting || o.place != Device {
			a.Uses = append(a.Uses, Use{j.nodes[task].index, kind, s.held.chain, resource, float64(o.units) / float64(o.on.size), s.held.got, o.end})
		}
		if lasting && s.radio.chain != 0 {
			a.Uses = append(a.Uses, Use{j.nodes[task].index, 3, s.radio.chain, radio, 1, s.radio.got, o.end})
		}
	}
	delay := func(h *holding, resource int) {
		if h.got > h.asked && !slices.ContainsFunc(a.Delays, func(d Delay) bool {
			if Chains {
				return d.Chain == h.chain
			}
			return d.Resource == resource && d.From == h.since
		}) {
			a.Delays = append(a.Delays, Delay{h.chain, resource, h.since, h.got})
		}
	}
	for i := j.last; i >= 0; i = j.stories[i].cause {
		o, s := &j.ops[i], &j.stories[i]
		if s.held.chain == 0 {
			continue
		}
		_, resource, radio := ids(o)
		if lasting || o.place != Device {
			delay(&s.held, resource)
		}
		if lasting {
			delay(&s.radio, radio)
		}
	}
}

var Chains bool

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
