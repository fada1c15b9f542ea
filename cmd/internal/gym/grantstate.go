package gym

import (
	"github.com/allot-rl/allot/env"
)

var (
	userColumns   = columns("user graph", "arrival deadline device_speed")
	optionColumns = columns("action site cores bandwidth", "cost wait lead_time hold_time run_time energy")
)

var grantParts = []statePart[*env.State]{
	{"clock", columns("", "now"), func(r *records, _ *env.Scenario, s *env.State) { r.floats(s.Now()) }},
	{"head", userColumns, func(r *records, sc *env.Scenario, s *env.State) { r.user(sc, s.Head()) }},
	{"waiting", userColumns, (*records).waiting},
	{"sites", columns("cores bandwidth free_cores free_bandwidth queued", "link_factor"), (*records).sites},
	{"options", optionColumns, (*records).usefulOptions},
	{"all_options", optionColumns, (*records).allOptions},
	{"holdings", columns("site user cores bandwidth", "until"), (*records).holdings},
	{"bookings", columns("site user graph cores bandwidth", "ready start hold_time run_time"), (*records).bookings},
}

func (r *records) waiting(sc *env.Scenario, s *env.State) {
	for _, u := range s.Waiting() {
		r.user(sc, u)
	}
}

func (r *records) sites(sc *env.Scenario, s *env.State) {
	for i := range s.Sites() {
		site := s.Site(i)
		size, free := site.Size(), site.Free()
		r.ints(size.Cores, size.Bandwidth, free.Cores, free.Bandwidth, site.Queued())
		r.floats(sc.LinkFactor(s.Head(), i))
	}
}

func (r *records) usefulOptions(sc *env.Scenario, s *env.State) {
	for _, o := range s.Options() {
		r.option(s, sc.Action(o), o)
	}
}

func (r *records) allOptions(sc *env.Scenario, s *env.State) {
	for action := range sc.Actions() {
		o := sc.Option(action)
		r.option(s, action, s.Option(o.Site, o.Grant))
	}
}

func (r *records) option(s *env.State, action int, o env.Option) {
	outcome := env.Outcome{User: s.Head(), Grant: o.Grant, Site: o.Site}
	r.ints(action, o.Site, o.Cores, o.Bandwidth)
	r.floats(o.Cost, o.Wait, o.LeadTime, o.HoldTime, o.RunTime, outcome.Planned().Energy)
}

func (r *records) holdings(_ *env.Scenario, s *env.State) {
	for site := range s.Sites() {
		for _, h := range s.Site(site).Holdings() {
			r.ints(site, h.User, h.Cores, h.Bandwidth)
			r.floats(h.Until)
		}
	}
}

func (r *records) bookings(_ *env.Scenario, s *env.State) {
	for site := range s.Sites() {
		for _, b := range s.Site(site).Bookings() {
			r.ints(site, b.ID, b.Profile.Index, b.Cores, b.Bandwidth)
			r.floats(b.Ready, b.Start, b.HoldTime, b.RunTime)
		}
	}
}
