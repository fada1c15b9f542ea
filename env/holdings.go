package env

import (
	"math"
	"slices"
	"sort"
)

// Holding is a grant that is out of the pool.
type Holding struct {
	Grant
	User  int     // the user's ID
	Until float64 // when its plan gives it back; the truth may differ
}

// holdings keeps grants by Until, and equal times in the order of lending. They lie in
// short blocks, like the leaves of a B-tree, so that one more is cheap in any pool.
type holdings struct {
	sum    Grant
	blocks []line[Holding] // at least one, and only a lone one is ever empty
	bounds []float64       // bounds[i] lies between the times of block i and those of the next
	unused []line[Holding]
	flat   []Holding // scratch space
}

// blockSize weighs moving a block's holdings against searching the blocks.
const blockSize = 64

func (h *holdings) reset() {
	h.sum, h.unused = Grant{}, append(h.unused, h.blocks...)
	h.blocks, h.bounds = append(h.blocks[:0], h.newBlock()), h.bounds[:0]
}

func (h *holdings) newBlock() line[Holding] {
	last := len(h.unused) - 1
	if last < 0 {
		return line[Holding]{buf: make([]Holding, 0, blockSize)}
	}
	block := h.unused[last]
	h.unused = h.unused[:last]
	block.reset()
	return block
}

func (h *holdings) copyFrom(other *holdings) {
	h.reset()
	for range other.bounds {
		h.blocks = append(h.blocks, h.newBlock())
	}
	for i := range h.blocks {
		h.blocks[i].copyFrom(&other.blocks[i])
	}
	h.sum, h.bounds = other.sum, append(h.bounds, other.bounds...)
}

// soonest is the least Until, or +Inf.
func (h *holdings) soonest() float64 {
	if first := &h.blocks[0]; first.len() > 0 {
		return first.at(0).Until
	}
	return math.Inf(1)
}

// all is an iterator.
func (h *holdings) all(yield func(*Holding) bool) {
	for i := range h.blocks {
		items := h.blocks[i].items()
		for k := range items {
			if !yield(&items[k]) {
				return
			}
		}
	}
}

// list holds until the next change.
func (h *holdings) list() []Holding {
	if len(h.blocks) == 1 {
		return h.blocks[0].items()
	}
	h.flat = h.flat[:0]
	for i := range h.blocks {
		h.flat = append(h.flat, h.blocks[i].items()...)
	}
	return h.flat
}

func (h *holdings) add(g Grant, user int, until float64) {
	i := 0
	if len(h.bounds) > 0 {
		i = sort.Search(len(h.bounds), func(i int) bool { return h.bounds[i] > until })
	}
	h.sum = h.sum.plus(g)
	block := &h.blocks[i]
	block.push(Holding{})
	items := block.items()
	free := &items[len(items)-1]
	for k := len(items) - 2; k >= 0 && items[k].Until > until; k-- {
		*free, free = items[k], &items[k]
	}
	*free = Holding{g, user, until}
	if len(items) == blockSize {
		h.split(i)
	}
}

func (h *holdings) split(i int) {
	later := h.newBlock()
	later.buf = append(later.buf, h.blocks[i].items()[blockSize/2:]...)
	h.blocks[i].cut(blockSize / 2)
	h.blocks, h.bounds = slices.Insert(h.blocks, i+1, later), slices.Insert(h.bounds, i, later.at(0).Until)
}

// remove takes out a user's holding, if it has one, and gives its Until. The search
// begins at the time from, which must not be after that.
func (h *holdings) remove(user int, from float64) (until float64, had bool) {
	for i := sort.SearchFloat64s(h.bounds, from); i < len(h.blocks); i++ {
		block := &h.blocks[i]
		for k, held := range block.items() {
			if held.User != user {
				continue
			}
			h.sum = h.sum.minus(held.Grant)
			block.remove(k)
			if block.len() == 0 && len(h.blocks) > 1 {
				h.removeBlock(i)
			}
			return held.Until, true
		}
	}
	return 0, false
}

// removeUntil takes out those whose Until is at most t.
func (h *holdings) removeUntil(t float64) {
	for ; ; h.removeBlock(0) {
		first := &h.blocks[0]
		items, n := first.items(), 0
		for ; n < len(items) && items[n].Until <= t; n++ {
			h.sum = h.sum.minus(items[n].Grant)
		}
		first.drop(n)
		if n < len(items) || len(h.blocks) == 1 {
			return
		}
	}
}

func (h *holdings) removeBlock(i int) {
	h.unused = append(h.unused, h.blocks[i])
	bound := max(i-1, 0)
	h.blocks, h.bounds = slices.Delete(h.blocks, i, i+1), slices.Delete(h.bounds, bound, bound+1)
}
