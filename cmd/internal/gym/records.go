package gym

import (
	"encoding/binary"
	"math"
	"strings"

	"github.com/allot-rl/allot/env"
)

// Columns name the fields of a NumPy record: its integers, and then its floats.
type Columns struct {
	Ints   []string `json:"ints"`
	Floats []string `json:"floats"`
}

func columns(ints, floats string) Columns {
	return Columns{strings.Fields(ints), strings.Fields(floats)}
}

// records are rows of 8-byte numbers, as NumPy keeps a structured array.
type records []byte

func (r *records) ints(values ...int) {
	for _, v := range values {
		*r = binary.NativeEndian.AppendUint64(*r, uint64(v))
	}
}

func (r *records) floats(values ...float64) {
	for _, v := range values {
		*r = binary.NativeEndian.AppendUint64(*r, math.Float64bits(v))
	}
}

func (r *records) user(sc *env.Scenario, u env.User) {
	r.ints(u.ID, u.Profile.Index)
	r.floats(u.Arrival, deadline(u), sc.DeviceSpeed(u))
}

var outcomeColumns = columns("graph site cores bandwidth missed", "arrival start lead_time hold_time run_time wait response energy cost deadline device_speed")

func (r *records) outcome(sc *env.Scenario, o *env.Outcome) {
	r.ints(o.Profile.Index, o.Site, o.Cores, o.Bandwidth, int(flag(o.Missed())))
	r.floats(o.Arrival, o.Start, o.LeadTime, o.HoldTime, o.RunTime, o.Wait(), o.Response(), o.Energy, o.TotalCost(), deadline(o.User), sc.DeviceSpeed(o.User))
}

// deadline is +Inf for a user without one, so that comparing with it needs no case.
func deadline(u env.User) float64 {
	if u.Profile.Deadline > 0 {
		return u.Profile.Deadline
	}
	return math.Inf(1)
}
