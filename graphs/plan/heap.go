package plan

// A heap yields its least key first. container/heap would spend most of the
// scheduler's time on interface calls.
type heap []uint64

func (h *heap) push(key uint64) {
	*h = append(*h, key)
	a := *h
	i := len(a) - 1
	for ; i > 0 && a[(i-1)/2] > key; i = (i - 1) / 2 {
		a[i] = a[(i-1)/2]
	}
	a[i] = key
}

func (h *heap) pop() uint64 {
	a := *h
	n := len(a) - 1
	top, key := a[0], a[n]
	i := 0
	for child := 1; child < n; child = 2*i + 1 {
		if child+1 < n && a[child+1] < a[child] {
			child++
		}
		if key <= a[child] {
			break
		}
		a[i], i = a[child], child
	}
	a[i] = key
	*h = a[:n]
	return top
}
