package replay

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// scattered makes a slice that will be read at random, and asks for huge pages
// under it. With small ones nearly every read also misses in the page table.
func scattered[T any](n int) []T {
	const huge = 2 << 20
	s := make([]T, n)
	if size := n * int(unsafe.Sizeof(*new(T))); size >= huge {
		start := unsafe.Pointer(unsafe.SliceData(s))
		skip := -uintptr(start) % uintptr(os.Getpagesize())
		_ = unix.Madvise(unsafe.Slice((*byte)(start), size)[skip:], unix.MADV_HUGEPAGE) // only a hint
	}
	return s
}
