package env

import (
	"slices"

	"github.com/allot-rl/allot/internal/minheap"
)

// overflow is a site's users past queue.depth. Their starts are estimates.
type overflow struct {
	order  minheap.Heap[int] // by rank and ID; the values index users
	users  []Booking
	vacant []int // in users
	// By ID, the indexes in users. It is made when first needed, since it costs more
	// than all the rest and a run without noise never asks.
	index   map[int]int
	indexed bool

	use   Use     // what they will ask of the pool
	delay float64 // the sum of their delays
}

func (o *overflow) len() int { return len(o.order) }

func (o *overflow) reset() {
	clear(o.index)
	*o = overflow{order: o.order[:0], users: o.users[:0], vacant: o.vacant[:0], index: o.index}
}

func (o *overflow) copyFrom(other *overflow) {
	o.reset()
	o.order, o.users, o.vacant = append(o.order, other.order...), append(o.users, other.users...), append(o.vacant, other.vacant...)
	o.use, o.delay = other.use, other.delay
}

func (o *overflow) add(b *Booking) {
	i := len(o.users)
	if last := len(o.vacant) - 1; last >= 0 {
		i, o.vacant = o.vacant[last], o.vacant[:last]
		o.users[i] = *b
	} else {
		if i == cap(o.users) {
			o.users = slices.Grow(o.users, i) // append would copy a long queue five times over
		}
		o.users = append(o.users, *b)
	}
	o.order.Push(b.rank, b.ID, i)
	if o.indexed {
		o.index[b.ID] = i
	}
	o.use, o.delay = o.use.plus(b.Grant, b.HoldTime), o.delay+b.delay
}

// user is the booking of the user with that ID, or nil.
func (o *overflow) user(id int) *Booking {
	if !o.indexed {
		for _, entry := range o.order {
			o.index[entry.ID] = entry.Value
		}
		o.indexed = true
	}
	if i, waits := o.index[id]; waits {
		return &o.users[i]
	}
	return nil
}

// find is a user's number for remove, or -1. The first in the order has 0.
func (o *overflow) find(id int) int {
	return slices.IndexFunc(o.order, func(entry minheap.Entry[int]) bool { return entry.ID == id })
}

// remove returns a booking that holds until the next add.
func (o *overflow) remove(number int) *Booking {
	i := o.order.Remove(number)
	b := &o.users[i]
	delete(o.index, b.ID)
	o.vacant = append(o.vacant, i)
	o.use, o.delay = o.use.plus(b.Grant, -b.HoldTime), o.delay-b.delay
	if o.len() == 0 {
		o.use, o.delay = Use{}, 0 // drops the rounding errors
	}
	return b
}
