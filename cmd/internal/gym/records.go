package gym

import (
	"encoding/binary"
	"math"

	"github.com/allot-rl/allot/env"
)

// Columns name the fields of a NumPy record: its integers, and then its floats.
type Columns struct {
	Ints   []string `json:"ints"`
	Floats []string `json:"floats"`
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

// deadline is +Inf for a user without one, so that comparing with it needs no case.
func deadline(u env.User) float64 {
	if u.Profile.Deadline > 0 {
		return u.Profile.Deadline
	}
	return math.Inf(1)
}
