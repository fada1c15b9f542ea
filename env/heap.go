package env

// heap is a binary min-heap of values by a key, and among equal keys by an ID.
// Unlike container/heap it does not allocate for each value.
type heap[T any] []heapEntry[T]

type heapEntry[T any] struct {
	key   float64
	id    int
	value T
}

func (e *heapEntry[T]) before(other *heapEntry[T]) bool {
	return e.key < other.key || e.key == other.key && e.id < other.id
}

func (h *heap[T]) push(key float64, id int, value T) {
	*h = append(*h, heapEntry[T]{})
	h.fill(len(*h)-1, &heapEntry[T]{key, id, value})
}

// remove takes out entry i. The least is entry 0. The gap sinks to a leaf before the last
// entry fills it, which halves the comparisons (Floyd's bottom-up variant).
func (h *heap[T]) remove(i int) T {
	n := len(*h) - 1
	value, last, entries := (*h)[i].value, (*h)[n], (*h)[:n]
	*h = entries
	if i == n {
		return value
	}
	for child := 2*i + 1; child < n; i, child = child, 2*child+1 {
		if child+1 < n && entries[child+1].before(&entries[child]) {
			child++
		}
		entries[i] = entries[child]
	}
	entries.fill(i, &last)
	return value
}

// fill puts an entry into the gap at leaf i, or as far above it as it belongs.
func (h heap[T]) fill(i int, entry *heapEntry[T]) {
	for ; i > 0 && entry.before(&h[(i-1)/2]); i = (i - 1) / 2 {
		h[i] = h[(i-1)/2]
	}
	h[i] = *entry
}
