// Package minheap has the priority queue of the simulators.
package minheap

// Heap is a binary min-heap of values by a key, and among equal keys by an ID.
// Unlike container/heap it does not allocate for each value.
type Heap[T any] []Entry[T]

// Entry is a value with what orders it.
type Entry[T any] struct {
	Key   float64
	ID    int
	Value T
}

func (e *Entry[T]) before(other *Entry[T]) bool {
	if e.Key == other.Key {
		return e.ID < other.ID
	}
	return e.Key < other.Key
}

// oneIf compiles without a branch. Which child is the lesser cannot be predicted.
func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}

// Push adds a value.
func (h *Heap[T]) Push(key float64, id int, value T) {
	*h = append(*h, Entry[T]{})
	h.fill(len(*h)-1, &Entry[T]{key, id, value})
}

// Remove takes out entry i. The least is entry 0. The gap sinks to a leaf before the last
// entry fills it, which halves the comparisons (Floyd's bottom-up variant).
func (h *Heap[T]) Remove(i int) T {
	n := len(*h) - 1
	value, last, entries := (*h)[i].Value, (*h)[n], (*h)[:n]
	*h = entries
	if i == n {
		return value
	}
	for child := 2*i + 1; child < n; i, child = child, 2*child+1 {
		if child+1 < n {
			child += oneIf(entries[child+1].before(&entries[child]))
		}
		entries[i] = entries[child]
	}
	entries.fill(i, &last)
	return value
}

// fill puts an entry into the gap at leaf i, or as far above it as it belongs.
func (h Heap[T]) fill(i int, entry *Entry[T]) {
	for ; i > 0 && entry.before(&h[(i-1)/2]); i = (i - 1) / 2 {
		h[i] = h[(i-1)/2]
	}
	h[i] = *entry
}
